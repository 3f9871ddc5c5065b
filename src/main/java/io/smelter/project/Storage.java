package io.smelter.project;

import java.util.List;

/** How an engine with indexes lays out a table that Smelter creates. */
public record Storage(List<List<String>> indexes, boolean columnstore) {}
