package io.smelter.project;

import java.util.List;

/** How an engine with indexes or with worker nodes lays out a table that Smelter creates. */
public record Storage(List<List<String>> indexes, boolean columnstore, Distribution distribution) {}
