package io.smelter.project;

import java.util.List;

/** A privilege on a table for a role, from {@code grants}. The privilege is one of {@link #PRIVILEGES}. */
public record Grant(String privilege, String role) {
    public static final List<String> PRIVILEGES = List.of("select", "insert", "update", "delete");
}
