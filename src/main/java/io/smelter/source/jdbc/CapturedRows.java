package io.smelter.source.jdbc;

import static java.util.Objects.requireNonNull;

import io.smelter.source.Bounds;
import io.smelter.warehouse.Rows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the rows of a {@link ChangeTable} into changes, and watches for those that could give a wrong table. */
final class CapturedRows extends ChangeRows {
    /** The headings before the present values of the large columns. */
    private static final int FIXED_HEADINGS = 3;

    private static final int DELETE = 1;
    private static final int INSERT = 2;
    private static final int BEFORE_UPDATE = 3;

    private final List<Integer> large;
    private byte[] transaction = {};
    private @Nullable List<@Nullable Object> before;
    private int keyChanges;
    private boolean isAmbiguous;
    private boolean isIncomplete;

    CapturedRows(Rows feed, List<String> key, List<Integer> large) {
        super(feed, FIXED_HEADINGS + large.size(), key);
        this.large = large;
    }

    /** Says whether an update left out a large value that the table no longer has. */
    boolean isIncomplete() {
        return isIncomplete;
    }

    /** Says whether the rows were out of order, or one may have taken a key before another gave it up. */
    boolean isAmbiguous() {
        return isAmbiguous;
    }

    @Override
    List<Change> changes(List<@Nullable Object> heading, List<@Nullable Object> values) {
        byte[] commit = (byte[]) requireNonNull(heading.get(0));
        int operation = ((Number) requireNonNull(heading.get(1))).intValue();
        isIncomplete |= ((Number) requireNonNull(heading.get(2))).intValue() == 1;
        for (int i = 0; i < large.size(); i++) {
            Object present = heading.get(FIXED_HEADINGS + i);
            if (present != null) {
                values.set(large.get(i), present);
            }
        }
        int order = Bounds.compare(commit, transaction);
        transaction = commit;
        keyChanges = order == 0 ? keyChanges : 0;
        List<@Nullable Object> old = before;
        before = operation == BEFORE_UPDATE ? values : null;
        isAmbiguous |= order < 0 || (old != null) != (operation > BEFORE_UPDATE);
        if (old == null) {
            return operation <= INSERT ? List.of(new Change(values, operation == DELETE)) : List.of();
        }
        List<Change> changes = update(old, values);
        keyChanges += changes.size() - 1;
        isAmbiguous |= keyChanges > 1;
        return changes;
    }
}
