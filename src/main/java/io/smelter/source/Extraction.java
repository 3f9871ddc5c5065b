package io.smelter.source;

import io.smelter.control.state.LoadedFile;
import io.smelter.sql.TypedValue;
import java.util.List;
import java.util.Optional;

/**
 * What a source gave for a range.
 *
 * @param progress how the load finds its next watermark
 * @param files the files to record as loaded
 * @param probe present if the source has left out rows that the load may have to ask about; the caller closes it
 */
public record Extraction(
        Batch batch, Scope scope, Progress progress, List<LoadedFile> files, Optional<CursorProbe> probe) {
    /** What the batch says about the rows that are not in it. */
    public enum Scope {
        /** The source has no others. */
        COMPLETE,
        /** It says nothing about them. */
        PARTIAL,
        /** They are unchanged. The batch is in the order of its changes, and includes the deletes. */
        CHANGES
    }

    /** What the source knows of how far it has been read. */
    public sealed interface Progress {
        /** It knows nothing. If the table has a cursor, the load finds its highest value in the typed rows. */
        record Unknown() implements Progress {}

        /** It saw the cursor's highest value on the way, which spares the load a pass over the rows. */
        record HighestCursor(TypedValue value) implements Progress {}

        /** It has a position of its own, which the load stores as it is. */
        record Reached(Position position) implements Progress {}
    }

    public static Extraction of(Batch batch, Range range) {
        return of(batch, range instanceof Range.All ? Scope.COMPLETE : Scope.PARTIAL);
    }

    public static Extraction of(Batch batch, Scope scope) {
        return new Extraction(batch, scope, new Progress.Unknown(), List.of(), Optional.empty());
    }

    public Extraction withFiles(List<LoadedFile> read) {
        return new Extraction(batch, scope, progress, read, probe);
    }

    public Extraction withHighestCursor(TypedValue value) {
        return new Extraction(batch, scope, new Progress.HighestCursor(value), files, probe);
    }

    public Extraction upTo(Position position) {
        return new Extraction(batch, scope, new Progress.Reached(position), files, probe);
    }

    public Extraction with(CursorProbe open) {
        return new Extraction(batch, scope, progress, files, Optional.of(open));
    }

    public Optional<Position> position() {
        return progress instanceof Progress.Reached reached ? Optional.of(reached.position()) : Optional.empty();
    }
}
