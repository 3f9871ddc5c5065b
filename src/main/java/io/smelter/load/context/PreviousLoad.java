package io.smelter.load.context;

import io.smelter.control.state.IncrementalState;
import io.smelter.control.state.LoadedFile;
import io.smelter.control.state.SourceMetadata;
import io.smelter.control.state.TableState;
import io.smelter.control.state.Watermark;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Table;
import io.smelter.sql.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the control tables say about a table when its load starts.
 *
 * @param recordedAs the target that its records are stored under, which is the old one until a rename commits
 * @param inputs the states of the tables that it reads
 */
public record PreviousLoad(
        TableName recordedAs,
        Optional<TableState> state,
        Optional<Watermark> watermark,
        List<LoadedFile> files,
        Map<Table, Optional<TableState>> inputs) {

    /** Gives the state for a table whose rows are gone, in which nothing counts as read. */
    public PreviousLoad cleared() {
        return new PreviousLoad(recordedAs, Optional.empty(), Optional.empty(), List.of(), inputs);
    }

    /**
     * Fails if a later run has loaded the table. A command may overtake a run whose service is down, and that run's
     * older SQL and params must not undo the command's load.
     */
    public void requireNoLaterRunThan(long runId) {
        state.filter(last -> last.runId() > runId).ifPresent(last -> {
            throw new Failure(
                    ErrorCode.TAKEN_OVER,
                    "Run {} has loaded this table while this older run was waiting for its service."
                            + " Retry it if it is still wanted.",
                    last.runId());
        });
    }

    public SourceMetadata sourceMetadata() {
        return state.map(last -> last.layout().remembered()).orElse(SourceMetadata.NONE);
    }

    public long lastLoadId() {
        return state.map(TableState::loadId).orElse(0L);
    }

    public Optional<TableState> of(Table input) {
        return inputs.getOrDefault(input, Optional.empty());
    }

    public IncrementalState incremental() {
        return state.map(last -> last.lineage().incremental()).orElse(IncrementalState.NONE);
    }
}
