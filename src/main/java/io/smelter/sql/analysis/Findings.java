package io.smelter.sql.analysis;

import io.smelter.sql.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the analysis has found in some SQL. Each reason is a clause to follow "its SQL", such as "uses a window function".
 * Where any part of the SQL is unknown, nothing counts as proved, and every question gets that part as its reason.
 */
public final class Findings {
    private final Set<TableName> tables = new LinkedHashSet<>();
    private final List<Derivation> rowFilters = new ArrayList<>();
    private @Nullable String unknown;
    private @Nullable String beyondInputs;
    private @Nullable String acrossRows;
    private @Nullable String acrossGroups;
    private @Nullable String byPosition;

    Findings() {}

    /** Gives the part that could not be followed. */
    public Optional<String> unknown() {
        return Optional.ofNullable(unknown);
    }

    /** Gives the project's tables and views that it reads. There may be more if a part is unknown. */
    public Set<TableName> tables() {
        return Collections.unmodifiableSet(tables);
    }

    /** Says why the same rows in those tables, and the same params, may give another result. */
    public Optional<String> dependsOnMoreThanInputs() {
        return unknownOr(beyondInputs);
    }

    /** Says why running the SQL on a set of rows may differ from running it on each row and combining the results. */
    public Optional<String> rowsDependOnEachOther() {
        return groupsDependOnEachOther().or(() -> Optional.ofNullable(acrossRows));
    }

    /**
     * Says the same as {@link #rowsDependOnEachOther}, but allows grouping if each group's result follows from that
     * group alone.
     */
    public Optional<String> groupsDependOnEachOther() {
        return unknownOr(acrossGroups);
    }

    /** Says why the result may depend on the order in which the engine reads the rows. */
    public Optional<String> dependsOnRowOrder() {
        return unknownOr(byPosition);
    }

    /** Gives all that decides which rows the result has: its filters, joins, groupings and limits. */
    public Derivation rowFilters() {
        return unknown == null ? filtersSince(0) : filtersSince(0).inexact();
    }

    private Optional<String> unknownOr(@Nullable String reason) {
        return unknown().or(() -> Optional.ofNullable(reason));
    }

    void read(TableName table) {
        tables.add(table);
    }

    void addRowFilter(Derivation value) {
        rowFilters.add(value);
    }

    int filterCount() {
        return rowFilters.size();
    }

    Derivation filtersSince(int count) {
        return Derivation.from(rowFilters.subList(count, rowFilters.size()));
    }

    void markUnknown(String reason) {
        unknown = unknown == null ? reason : unknown;
    }

    void markDependsOnMoreThanInputs(String reason) {
        beyondInputs = beyondInputs == null ? reason : beyondInputs;
    }

    void markGrouped() {
        acrossRows = "groups rows";
    }

    void markRowsCombined(String reason) {
        acrossGroups = acrossGroups == null ? reason : acrossGroups;
    }

    void markDependsOnOrder(String reason) {
        byPosition = byPosition == null ? reason : byPosition;
    }
}
