package io.smelter.load.table;

import static io.smelter.error.Message.safe;

import io.smelter.control.state.TableState;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Extract;
import io.smelter.project.Scd;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.ValidityColumns;
import io.smelter.project.WriteTrait;
import io.smelter.sql.Names;
import io.smelter.warehouse.Column;
import java.util.List;
import java.util.stream.Stream;

/** Refuses a change of definition that would lose the stored rows' history or their keys. */
public final class DefinitionChangeGuard {
    private static final String REBUILD =
            " Change the definition back, or rebuild the table, which drops its rows and history.";

    private DefinitionChangeGuard() {}

    static void requireNoHistoryLost(Target target) {
        Table table = target.table();
        target.layout().ifPresent(previousLayout -> {
            boolean irreplaceable = previousLayout.write().equals("append")
                    || hasVersions(target)
                    || (previousLayout.surrogateKey() != null
                            && previousLayout.write().equals("merge"));
            if (irreplaceable
                    && (table.isEmptiedEachLoad()
                            || table.has(WriteTrait.VIRTUAL)
                            || table.has(WriteTrait.REPLACES_RANGE))) {
                throw new Failure(
                        ErrorCode.REBUILD_NEEDED,
                        "The table was loaded with write: {}, and has rows or keys that write: {} would destroy."
                                + REBUILD,
                        safe(previousLayout.write()),
                        safe(table.write().mode()));
            }
        });
    }

    static void requireCompatible(Target target, ColumnMapping mapping) {
        requireNoHistoryLost(target);
        if (target.startsEmpty()) {
            return;
        }
        Table table = target.table();
        String surrogateKey = table.dimension().surrogateKey();
        if (surrogateKey != null
                && target.stored().orElseThrow().column(surrogateKey).isEmpty()) {
            throw new Failure(
                    ErrorCode.REBUILD_NEEDED,
                    "The stored rows have no surrogate key '{}'." + REBUILD,
                    safe(surrogateKey));
        }
        target.layout().ifPresent(previousLayout -> {
            if (previousLayout.surrogateKey() != null
                    && !previousLayout.surrogateKey().equalsIgnoreCase(surrogateKey)) {
                throw new Failure(
                        ErrorCode.REBUILD_NEEDED,
                        "The stored rows have the surrogate key '{}', which new rows would lack." + REBUILD,
                        safe(previousLayout.surrogateKey()));
            }
            if ((previousLayout.surrogateKey() != null || hasVersions(target))
                    && !sameNames(previousLayout.key(), table.rules().key())) {
                throw new Failure(
                        ErrorCode.REBUILD_NEEDED,
                        "The stored rows were loaded with the key {}. With a different key, new rows would be"
                                + " matched to the wrong stored rows." + REBUILD,
                        safe(previousLayout.key()));
            }
            requireVersionsKept(target, mapping, previousLayout);
            requireSameValidityColumns(target, previousLayout.conventions().validity());
            requireNoColumnAbandoned(target, mapping, previousLayout);
            boolean knowsItsFiles = table.extract() instanceof Extract.NewFiles
                    && !target.previousLoad().files().isEmpty();
            if (table.isKeylessAppend()
                    && !table.has(SourceTrait.PUSHED)
                    && !knowsItsFiles
                    && !(previousLayout.write().equals("append")
                            && previousLayout.key().isEmpty())) {
                throw new Failure(
                        ErrorCode.REBUILD_NEEDED, "An append with no key would load the stored rows again." + REBUILD);
            }
        });
    }

    /**
     * Says whether the table has versions. Keys that were deleted and came back have them even with no type 2 column.
     */
    private static boolean hasVersions(Target target) {
        return target.layout()
                        .filter(previousLayout -> !previousLayout.versioned().isEmpty())
                        .isPresent()
                || (target.isMadeBySmelter()
                        && target.layout()
                                .filter(previousLayout -> previousLayout.write().equals("merge"))
                                .isPresent()
                        && hasGeneratedColumn(target, target.validity().names().validFrom()));
    }

    private static boolean hasGeneratedColumn(Target target, String column) {
        return target.stored().flatMap(stored -> stored.column(column)).isPresent()
                && !Names.contains(target.previousSourceColumns(), column);
    }

    private static void requireVersionsKept(Target target, ColumnMapping mapping, TableState.Layout previousLayout) {
        Table table = target.table();
        for (String column : previousLayout.versioned()) {
            if (table.scd(column) != Scd.VERSIONED
                    && Column.find(mapping.attributes(), column).isPresent()) {
                throw new Failure(
                        ErrorCode.REBUILD_NEEDED,
                        "The stored rows have versions of '{}' (scd: 2), which another scd type would overwrite."
                                + REBUILD,
                        safe(column));
            }
        }
        if (hasVersions(target) && !table.isVersioned()) {
            throw new Failure(
                    ErrorCode.REBUILD_NEEDED,
                    "The stored rows have versions, so the table needs a column with scd: 2." + REBUILD);
        }
    }

    /** Refuses to stop updating a generated column, because its stale values would still look right. */
    private static void requireNoColumnAbandoned(
            Target target, ColumnMapping mapping, TableState.Layout previousLayout) {
        Table table = target.table();
        Stream<String> previous = Column.names(mapping.attributes()).stream()
                .filter(column -> target.isMadeBySmelter() && table.scd(column) != Scd.WITH_PREVIOUS)
                .map(SystemColumns::previous);
        Stream.concat(previous, previousLayout.lookups().keySet().stream())
                .filter(column -> hasGeneratedColumn(target, column)
                        && Column.find(mapping.writtenColumns(), column).isEmpty()
                        && !table.rules().isRetired(column))
                .findFirst()
                .ifPresent(column -> {
                    throw new Failure(
                            ErrorCode.REBUILD_NEEDED,
                            "The stored rows have '{}', which this definition would no longer keep up to date."
                                    + " Change the definition back, or list the column under 'retired'.",
                            safe(column));
                });
    }

    /**
     * Says whether the stored rows need no check for duplicates: there are none, or Smelter wrote them under this key.
     */
    public static boolean isKeyKnownUnique(Target target) {
        return target.startsEmpty()
                || (target.isMadeBySmelter()
                        && target.layout()
                                .filter(previousLayout -> sameNames(
                                        previousLayout.key(),
                                        target.table().rules().key()))
                                .isPresent());
    }

    private static boolean sameNames(List<String> some, List<String> others) {
        return some.size() == others.size() && some.stream().allMatch(name -> Names.contains(others, name));
    }

    /** Refuses other validity columns while the former ones are there. New ones would start as if no row had a history. */
    private static void requireSameValidityColumns(Target target, ValidityColumns before) {
        List<String> now = target.validity().names().names();
        before.names().stream()
                .filter(name ->
                        !Names.contains(now, name) && hasGeneratedColumn(target, name) && target.isMadeBySmelter())
                .findFirst()
                .ifPresent(name -> {
                    throw new Failure(
                            ErrorCode.REBUILD_NEEDED,
                            "The stored rows have '{}', which 'system_columns' no longer names. Rename or drop that column yourself."
                                    + REBUILD,
                            safe(name));
                });
        if (hasVersions(target)) {
            target.validity().columns(false).stream()
                    .filter(column -> !hasGeneratedColumn(target, column.name()))
                    .findFirst()
                    .ifPresent(column -> {
                        throw new Failure(
                                ErrorCode.REBUILD_NEEDED,
                                "The stored rows have versions, and no column '{}'. Add and fill it yourself."
                                        + REBUILD,
                                safe(column.name()));
                    });
        }
    }

    /** Refuses other placeholder members, since stored rows have the keys of the former ones. */
    public static void requireSameMembers(Target target) {
        boolean changed = !target.startsEmpty()
                && target.layout()
                        .filter(before -> !before.conventions()
                                .members()
                                .equals(target.table().dimension().members()))
                        .isPresent();
        if (changed) {
            throw new Failure(
                    ErrorCode.REBUILD_NEEDED,
                    "The table was loaded with other 'members', which its facts point at. Change them back; or rebuild it with its facts; or update the keys in both yourself, and start a run with force.");
        }
    }
}
