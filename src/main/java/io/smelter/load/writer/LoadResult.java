package io.smelter.load.writer;

import io.smelter.control.state.IncrementalState;
import io.smelter.control.state.LoadedFile;
import io.smelter.control.state.SourceMetadata;
import io.smelter.control.state.TableState.ChangeMarkers.Effect;
import io.smelter.control.state.Watermark;
import io.smelter.source.Position;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a writer hands back for the control tables.
 *
 * @param columns the stored columns that came from the source
 * @param versioned the type 2 columns
 * @param position what the source is told once the load has committed
 */
public record LoadResult(
        List<String> columns,
        List<String> versioned,
        @Nullable Long rowCount,
        Effect effect,
        Optional<Watermark> watermark,
        Optional<Position> position,
        List<LoadedFile> files,
        Optional<IncrementalState> incremental,
        SourceMetadata sourceMetadata) {

    /** Gives the result for a view or a script. */
    static LoadResult withoutRows(List<String> columns, boolean changed) {
        return new LoadResult(
                columns,
                List.of(),
                null,
                new Effect(false, changed, changed, changed, false),
                Optional.empty(),
                Optional.empty(),
                List.of(),
                Optional.empty(),
                SourceMetadata.NONE);
    }

    /** Gives the result of a load whose hooks may have changed any row without stamping it. */
    public LoadResult changedInUnknownWays(long rows) {
        return new LoadResult(
                columns,
                versioned,
                rows,
                new Effect(effect.created(), true, true, true, true),
                watermark,
                position,
                files,
                incremental,
                sourceMetadata);
    }
}
