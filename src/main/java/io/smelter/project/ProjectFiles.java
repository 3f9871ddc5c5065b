package io.smelter.project;

import java.util.SortedMap;

/** The text of a project's files, by path. A run keeps a {@link StoredProject} of them. */
public record ProjectFiles(SortedMap<String, String> texts) {
    public static final String SETTINGS = "smelter.yaml";
    public static final String ROUTINES = "routines";
}
