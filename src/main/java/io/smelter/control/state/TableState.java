package io.smelter.control.state;

import static java.util.Objects.requireNonNullElse;

import io.smelter.project.Grant;
import io.smelter.project.Members;
import io.smelter.project.Table;
import io.smelter.project.ValidityColumns;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table's last successful load.
 *
 * @param rowCount absent for views and scripts
 */
public record TableState(
        boolean madeBySmelter,
        Layout layout,
        ChangeMarkers lineage,
        @Nullable Long rowCount,
        long runId,
        long loadId,
        Instant loadedAt) {

    /**
     * How the rows were written. Later definitions are checked against it.
     *
     * @param columns those that came from the source
     * @param versioned the type 2 columns
     * @param lookups what each lookup's keys stand for, by its column in lower case
     * @param formerTypes of the columns that were converted to text, by their names in lower case
     * @param outdatedBy the columns upstream, as {@code table.column}, whose masks changed after the rows took their values
     */
    public record Layout(
            String write,
            List<String> columns,
            List<String> key,
            @Nullable String surrogateKey,
            List<String> versioned,
            Map<String, String> masks,
            Map<String, String> lookups,
            Map<String, FormerType> formerTypes,
            List<String> outdatedBy,
            SourceMetadata remembered,
            Conventions conventions) {
        /** Fills in the last three components, which earlier releases did not write. */
        public Layout {
            conventions = requireNonNullElse(conventions, Conventions.DEFAULT);
            remembered = requireNonNullElse(remembered, SourceMetadata.NONE);
            formerTypes = requireNonNullElse(formerTypes, Map.of());
            outdatedBy = requireNonNullElse(outdatedBy, List.of());
        }

        public Layout withLookups(Map<String, String> other) {
            return new Layout(
                    write,
                    columns,
                    key,
                    surrogateKey,
                    versioned,
                    masks,
                    other,
                    formerTypes,
                    outdatedBy,
                    remembered,
                    conventions);
        }

        public Layout withOutdatedBy(List<String> other) {
            return new Layout(
                    write,
                    columns,
                    key,
                    surrogateKey,
                    versioned,
                    masks,
                    lookups,
                    formerTypes,
                    other,
                    remembered,
                    conventions);
        }
    }

    /** The validity columns and members that the rows were written with, and the grants that Smelter made. */
    public record Conventions(ValidityColumns validity, Members members, List<Grant> grants) {
        static final Conventions DEFAULT = new Conventions(ValidityColumns.DEFAULT, Members.DEFAULT, List.of());

        public static Conventions of(Table table) {
            return new Conventions(
                    table.dimension().validity(), table.dimension().members(), table.grants());
        }
    }

    /** The type that a text column had until the load that converted it. */
    public record FormerType(String type, long loadId) {}

    public TableState with(Layout other) {
        return new TableState(madeBySmelter, other, lineage, rowCount, runId, loadId, loadedAt);
    }

    /**
     * What the rows were made from, and the last loads that changed them in ways that downstream tables must know of.
     *
     * @param logic a hash of the definition that they were all read under, and of those upstream
     * @param inputs a hash of all that the last load depended on; absent if that cannot be known
     * @param watermark as that load left it
     * @param createdIn the load since which the table, and so its surrogate keys, have lasted
     * @param updatedIn the last load that gave a stored row other values
     * @param backdatedIn the last load that may have written rows from behind the watermark
     * @param incremental absent for a table that reads everything
     */
    public record ChangeMarkers(
            String logic,
            @Nullable String inputs,
            @Nullable String watermark,
            long createdIn,
            long changedIn,
            long updatedIn,
            long removedIn,
            long backdatedIn,
            @Nullable IncrementalState incremental) {

        /** What one load did to the rows. */
        public record Effect(boolean created, boolean changed, boolean updated, boolean removed, boolean backdated) {}

        /** Gives the markers after a load. A first load counts as having done everything. */
        public static ChangeMarkers after(
                Optional<ChangeMarkers> before,
                long loadId,
                Effect effect,
                String logic,
                @Nullable String inputs,
                @Nullable String watermark,
                @Nullable IncrementalState incremental) {
            BiFunction<Boolean, Function<ChangeMarkers, Long>, Long> last =
                    (now, earlier) -> now ? loadId : before.map(earlier).orElse(loadId);
            return new ChangeMarkers(
                    logic,
                    inputs,
                    watermark,
                    last.apply(effect.created(), ChangeMarkers::createdIn),
                    last.apply(effect.changed(), ChangeMarkers::changedIn),
                    last.apply(effect.updated(), ChangeMarkers::updatedIn),
                    last.apply(effect.removed(), ChangeMarkers::removedIn),
                    last.apply(effect.backdated(), ChangeMarkers::backdatedIn),
                    incremental);
        }
    }
}
