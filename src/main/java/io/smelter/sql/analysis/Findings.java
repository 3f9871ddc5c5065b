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
    private final List<Derivation> picks = new ArrayList<>();
    private @Nullable String unknown;
    private @Nullable String beyondInputs;
    private @Nullable String acrossRows;
    private @Nullable String acrossGroups;
    private @Nullable String byPosition;

    Findings() {}

    /** The part that could not be followed. */
    public Optional<String> unknown() {
        return Optional.ofNullable(unknown);
    }

    /** The project's tables and views that it reads. There may be more if a part is unknown. */
    public Set<TableName> tables() {
        return Collections.unmodifiableSet(tables);
    }

    /** Why the same rows in those tables, and the same params, may give another result. */
    public Optional<String> dependsOnMoreThanInputs() {
        return unknownOr(beyondInputs);
    }

    /** Why the result for some rows may not be the results for each of them, put together. */
    public Optional<String> rowsDependOnEachOther() {
        return groupsDependOnEachOther().or(() -> Optional.ofNullable(acrossRows));
    }

    /** The same, but it allows for rows that are grouped, as long as each group's result follows from that group alone. */
    public Optional<String> groupsDependOnEachOther() {
        return unknownOr(acrossGroups);
    }

    /** Why the result may depend on the order in which the engine reads the rows. */
    public Optional<String> dependsOnRowOrder() {
        return unknownOr(byPosition);
    }

    /** All that decides which rows the result has: its filters, joins, groupings and limits. */
    public Derivation picks() {
        return unknown == null ? picksSince(0) : picksSince(0).inexact();
    }

    private Optional<String> unknownOr(@Nullable String reason) {
        return unknown().or(() -> Optional.ofNullable(reason));
    }

    void read(TableName table) {
        tables.add(table);
    }

    void pick(Derivation value) {
        picks.add(value);
    }

    int pickCount() {
        return picks.size();
    }

    Derivation picksSince(int count) {
        return Derivation.from(picks.subList(count, picks.size()));
    }

    void giveUp(String reason) {
        unknown = unknown == null ? reason : unknown;
    }

    void goBeyondInputs(String reason) {
        beyondInputs = beyondInputs == null ? reason : beyondInputs;
    }

    void group() {
        acrossRows = "groups rows";
    }

    void mixRows(String reason) {
        acrossGroups = acrossGroups == null ? reason : acrossGroups;
    }

    void relyOnOrder(String reason) {
        byPosition = byPosition == null ? reason : byPosition;
    }
}
