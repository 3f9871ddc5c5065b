package io.smelter.control;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.FailedCheck;
import io.smelter.control.history.LookupCounts;
import io.smelter.control.history.Notes;
import io.smelter.control.history.RejectReason;
import io.smelter.control.queue.Delivery;
import io.smelter.control.queue.ScheduleOwners;
import io.smelter.control.state.IncrementalState;
import io.smelter.control.state.SourceMetadata;
import io.smelter.control.state.TableState;
import io.smelter.project.Grant;
import io.smelter.project.Members;
import io.smelter.project.ValidityColumns;
import io.smelter.project.Write;
import io.smelter.project.read.InputSignature;
import io.smelter.testing.Snapshot;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The names that the control tables store as JSON or as text. Renaming one in Java would orphan what users have stored. */
class StoredNamesTest {

    private static String fields(Class<?> stored) {
        return Stream.of(stored.getRecordComponents())
                .map(RecordComponent::getName)
                .collect(joining(" "));
    }

    @Test
    void theRecordsThatAreStoredAsJsonKeepTheirFieldNames() {
        Stream<Class<?>> stored = Stream.of(
                RunRequest.class,
                Unit.class,
                Delivery.class,
                Notes.class,
                RejectReason.class,
                LookupCounts.class,
                FailedCheck.class,
                TableState.Layout.class,
                TableState.Conventions.class,
                ValidityColumns.class,
                Members.class,
                Grant.class,
                TableState.FormerType.class,
                TableState.ChangeMarkers.class,
                SourceMetadata.class,
                IncrementalState.class,
                IncrementalState.Gap.class,
                InputSignature.class,
                ScheduleOwners.Owner.class);

        Snapshot.assertMatches(
                "stored-names.txt", stored.map(StoredNamesTest::fields).collect(joining("\n", "", "\n")));
    }

    @Test
    void writeModesAndStatusesKeepTheirWords() {
        Stream<Write> modes = Stream.of(
                new Write.Replace(true),
                new Write.Recreate(),
                new Write.Append(Write.ChangedFiles.REFUSE, Write.SameContent.ASK),
                new Write.Merge(Write.Missing.KEEP, false, null, List.of()),
                new Write.Window(Write.Missing.KEEP),
                new Write.View(),
                new Write.Script(List.of(), null));

        assertThat(modes.map(Write::mode))
                .containsExactly("replace", "recreate", "append", "merge", "window", "view", "script");
        assertThat(Stream.of(Status.values()).map(Status::toString))
                .containsExactlyInAnyOrder(
                        "queued", "running", "succeeded", "unchanged", "failed", "skipped", "cancelled");
    }
}
