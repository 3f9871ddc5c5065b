package io.smelter.source;

import io.smelter.control.state.LoadedFile;
import io.smelter.sql.TypedValue;
import java.util.List;
import java.util.Optional;

/**
 * What a source gave for a range.
 *
 * @param position the next watermark, where the source knows it before the rows are typed
 * @param files the files to record as loaded
 * @param probe if the source has left out rows that the range asks to reconcile; the caller closes it
 */
public record Extraction(
        Batch batch, Scope scope, Optional<TypedValue> position, List<LoadedFile> files, Optional<CursorProbe> probe) {

    public Extraction(Batch batch, Scope scope, Optional<TypedValue> position, List<LoadedFile> files) {
        this(batch, scope, position, files, Optional.empty());
    }

    public Extraction with(CursorProbe open) {
        return new Extraction(batch, scope, position, files, Optional.of(open));
    }

    /** What the batch says about the rows that are not in it. */
    public enum Scope {
        /** The source has no others. */
        COMPLETE,
        /** Nothing. */
        PARTIAL,
        /** They are unchanged. The batch is in the order of its changes, and has the deletes. */
        CHANGES
    }

    public static Extraction of(Batch batch, Range range) {
        return of(batch, range, Optional.empty());
    }

    public static Extraction of(Batch batch, Range range, Optional<TypedValue> position) {
        return new Extraction(batch, range instanceof Range.All ? Scope.COMPLETE : Scope.PARTIAL, position, List.of());
    }
}
