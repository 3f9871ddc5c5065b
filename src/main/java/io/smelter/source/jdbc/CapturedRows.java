package io.smelter.source.jdbc;

import static java.util.Objects.requireNonNull;

import io.smelter.source.Bounds;
import io.smelter.warehouse.Rows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a capture instance's function as changes, watched for an order that could give a wrong table. */
final class CapturedRows extends ChangeRows {
    static final List<String> HEADINGS = List.of("__$start_lsn", "__$operation");

    private static final int DELETE = 1;
    private static final int INSERT = 2;
    private static final int BEFORE_UPDATE = 3;

    private byte[] transaction = {};
    private @Nullable List<@Nullable Object> before;
    private int keyChanges;
    private boolean isAmbiguous;

    CapturedRows(Rows feed, List<String> key) {
        super(feed, HEADINGS.size(), key);
    }

    /** Says whether the rows were out of order, or one may have taken a key before another gave it up. */
    boolean isAmbiguous() {
        return isAmbiguous;
    }

    @Override
    List<Change> changes(List<@Nullable Object> heading, List<@Nullable Object> values) {
        byte[] commit = (byte[]) requireNonNull(heading.get(0));
        int operation = ((Number) requireNonNull(heading.get(1))).intValue();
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
