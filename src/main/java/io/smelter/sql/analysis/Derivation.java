package io.smelter.sql.analysis;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * What a value is computed from.
 *
 * @param params in lower case; never fewer than it uses, even where it is not exact
 * @param isExact false where the columns are a guess, as for a name that several tables may have
 * @param isVolatile whether it is known to read the clock, the session or a random number
 */
public record Derivation(
        Set<SourceColumn> columns, Set<String> params, Form form, boolean isExact, boolean isVolatile) {
    public static final Derivation CONSTANT = new Derivation(Set.of(), Set.of(), Form.COMPUTED, true, false);
    public static final Derivation UNKNOWN = CONSTANT.inexact();

    public enum Form {
        /** A column's value, unchanged. */
        COPY,
        /** Any other function of one row. */
        COMPUTED,
        /** A column's highest value in a group of rows. */
        MAXIMUM,
        /** Any other function of a group of rows. */
        AGGREGATED
    }

    static Derivation copyOf(SourceColumn column) {
        return new Derivation(Set.of(column), Set.of(), Form.COPY, true, false);
    }

    static Derivation ofParam(String name) {
        return new Derivation(Set.of(), Set.of(name), Form.COMPUTED, true, false);
    }

    /** Derives a value that is computed from all of these. */
    public static Derivation from(Collection<Derivation> operands) {
        Set<SourceColumn> columns = new HashSet<>();
        Set<String> params = new HashSet<>();
        for (Derivation operand : operands) {
            columns.addAll(operand.columns);
            params.addAll(operand.params);
        }
        return new Derivation(
                Set.copyOf(columns),
                Set.copyOf(params),
                operands.stream().anyMatch(Derivation::isAggregated) ? Form.AGGREGATED : Form.COMPUTED,
                operands.stream().allMatch(Derivation::isExact),
                operands.stream().anyMatch(Derivation::isVolatile));
    }

    /** Derives a value that comes from one of these in some rows and from another in others, as in a union. */
    static Derivation anyOf(Collection<Derivation> branches) {
        Derivation all = from(branches);
        return branches.stream().map(Derivation::form).distinct().count() == 1
                ? all.as(branches.iterator().next().form)
                : all;
    }

    /** Derives a value that is just one of these, though the SQL alone does not tell which. */
    static Derivation oneOf(Collection<Derivation> candidates) {
        return Set.copyOf(candidates).size() == 1
                ? candidates.iterator().next()
                : from(candidates).inexact();
    }

    public boolean isAggregated() {
        return form == Form.MAXIMUM || form == Form.AGGREGATED;
    }

    /** Says whether it is that column's value, or in a group of rows its highest. */
    public boolean isHighestOf(SourceColumn column) {
        return isExact && (form == Form.COPY || form == Form.MAXIMUM) && columns.equals(Set.of(column));
    }

    Derivation as(Form other) {
        return new Derivation(columns, params, other, isExact, isVolatile);
    }

    Derivation inexact() {
        return new Derivation(columns, params, form, false, isVolatile);
    }

    Derivation asVolatile() {
        return new Derivation(columns, params, form, isExact, true);
    }
}
