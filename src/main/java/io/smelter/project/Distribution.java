package io.smelter.project;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says where the rows of a table are, on a warehouse that has worker nodes. */
public record Distribution(Kind kind, @Nullable String column) {
    public static final Distribution LOCAL = new Distribution(Kind.LOCAL, null);
    public static final Distribution COPIED = new Distribution(Kind.COPIED, null);

    public enum Kind {
        /** All rows are on the coordinator. */
        LOCAL,
        /** Each worker has all rows. */
        COPIED,
        /** Each row is on the worker that the hash of one column picks. */
        SHARDED
    }

    public static Distribution by(String column) {
        return new Distribution(Kind.SHARDED, column);
    }

    public boolean isBy(String name) {
        return name.equalsIgnoreCase(column);
    }

    /** Compares with another, whose column may be in another letter case. */
    public boolean isSameAs(Distribution other) {
        return other.column == null ? kind == other.kind : isBy(other.column);
    }

    /**
     * Says why the table cannot be loaded with this distribution, if its definition shows that. A worker sees only its own
     * rows, and a row never moves to another worker. So the column must come with each row, and must never be updated.
     */
    public Optional<String> conflictWith(Table table) {
        if (column == null) {
            return Optional.empty();
        }
        Rules rules = table.rules();
        if (table.dimension().surrogateKey() != null) {
            return Optional.of(
                    "Every worker looks up a dimension's members, and -1 and -2 have no key to place them by. Use distribute_by: all, or remove 'surrogate_key'.");
        } else if (table.lookup(column).isPresent()) {
            return Optional.of(
                    "A repair changes '" + column
                            + "', and a row cannot move to another worker. Distribute by a column of the source, such as the one that it matches on.");
        } else if (!rules.key().isEmpty() && !rules.isKey(column)) {
            return Optional.of("Rows of one key must be on one worker, and '" + column
                    + "' is not part of the key. Distribute by " + String.join(" or ", rules.key()) + ".");
        } else if (!rules.isStored(column) || rules.isRetired(column) || StampColumns.include(column)) {
            return Optional.of("'" + column + "' is not stored from the source. Distribute by a column that is.");
        } else if (column.equalsIgnoreCase(ColumnRule.FILE)
                || rules.column(column).filter(ColumnRule::isFileName).isPresent()) {
            return Optional.of(
                    "'" + column
                            + "' changes when a file is renamed, and a row cannot move to another worker. Distribute by another column.");
        } else if (rules.column(column)
                .map(ColumnRule::mask)
                .filter(mask -> !(mask instanceof Mask.Hash))
                .isPresent()) {
            return Optional.of("That mask would put most rows on one worker. Use mask: hash for '" + column
                    + "', or distribute by another column.");
        }
        return Optional.empty();
    }
}
