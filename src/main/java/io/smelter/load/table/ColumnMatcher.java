package io.smelter.load.table;

import static io.smelter.error.Message.data;
import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.ColumnRule;
import io.smelter.project.Extract;
import io.smelter.project.Mask;
import io.smelter.project.Rules;
import io.smelter.project.SourceTrait;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.source.Batch;
import io.smelter.source.SourceNames;
import io.smelter.source.Trace;
import io.smelter.source.convert.ColumnConversion;
import io.smelter.sql.NameLimit;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.StoredTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what each column of a batch becomes: its name, its type, and whether it may be null. */
record ColumnMatcher(Target target, Batch batch) {
    private static final String REMEDY =
            " If it was renamed, map it with 'from'; if it is gone for good, list it under 'retired'.";
    private static final SqlType HASH = SqlType.text(64);
    private static final SqlType MEMBER_TEXT = SqlType.text(SystemColumns.LONGEST_LABEL);

    List<ColumnConversion> conversions() {
        Table table = target.table();
        Rules rules = table.rules();
        List<ColumnRule> declared = asInBatch(rules);
        List<ColumnConversion> conversions = new ArrayList<>();
        Map<Column, List<ColumnRule>> readers = new HashMap<>();
        declared.stream()
                .filter(rule -> !rule.isFileName())
                .forEach(rule -> batch.find(rule.from())
                        .ifPresent(column -> readers.computeIfAbsent(column, key -> new ArrayList<>())
                                .add(rule)));
        declared.forEach(this::requireShortName);
        for (Column column : batch.columns()) {
            List<ColumnRule> matching = readers.getOrDefault(column, List.of());
            matching.forEach(rule -> conversions.add(conversion(column, rule.name(), rule)));
            if (matching.isEmpty()
                    && (rules.masks().isEmpty() || StampColumns.include(column.name()))
                    && (!StampColumns.include(column.name())
                            || Names.contains(
                                    namedBySettings().values().stream()
                                            .flatMap(List::stream)
                                            .toList(),
                                    column.name()))) {
                requireNoLostMask(column);
                conversions.add(conversion(column, undeclaredName(column), null));
            }
        }
        Column file = target.dialect().column(Trace.FILE, SqlType.TEXT);
        declared.stream()
                .filter(ColumnRule::isFileName)
                .forEach(rule -> conversions.add(conversion(file, rule.name(), rule)));
        // The file name is stored from the first load on, so that a changed file's rows can be replaced later.
        if (table.isKeylessAppend()
                && table.has(SourceTrait.LISTS_FILES)
                && target.isMadeBySmelter()
                && declared.stream().noneMatch(ColumnRule::isFileName)) {
            conversions.add(conversion(file, ColumnRule.FILE, null));
        }
        requireAll(
                declared, conversions.stream().map(column -> column.to().name()).toList());
        return conversions;
    }

    /** Shortens a name that is too long. A column whose name a rule gives to its namesake takes that one's number. */
    private String undeclaredName(Column column) {
        String name = column.name();
        String number = target.table()
                .rules()
                .column(name)
                .filter(rule ->
                        batch.writtenNames().containsKey(name) && rule.from().equalsIgnoreCase(name))
                .flatMap(rule -> batch.find(rule.from()))
                .map(namesake -> namesake.name().substring(name.length()))
                .orElse("");
        return SourceNames.limit(target.dialect()).shorten(name + number);
    }

    private void requireShortName(ColumnRule rule) {
        NameLimit limit = SourceNames.limit(target.dialect());
        if (!limit.allows(rule.name())) {
            throw new Failure(
                    ErrorCode.INVALID_PROJECT,
                    "A column's name may have {}. Declare a shorter one, and give it from: \"{}\"",
                    safe(limit),
                    safe(rule.from()));
        }
    }

    /**
     * Refuses an undeclared column that may have been masked. Once the last mask leaves a definition, undeclared
     * columns are stored again. The state lacks the masked column's name in the source, so it could be any column that
     * was not stored in the clear.
     */
    private void requireNoLostMask(Column undeclared) {
        Set<String> masked =
                target.layout().map(layout -> layout.masks().keySet()).orElse(Set.of());
        boolean wasClear = !Names.contains(masked, undeclared.name())
                && Names.contains(target.previousSourceColumns(), undeclared.name());
        if (!wasClear
                && !StampColumns.include(undeclared.name())
                && masked.stream()
                        .anyMatch(name -> target.table().rules().column(name).isEmpty())) {
            throw new Failure(
                    ErrorCode.UNMASKED_VALUES,
                    "A masked column was taken out of the definition, so '{}' would now be stored unmasked."
                            + " Put the mask back or, if that is wanted, declare the column without one.",
                    data(undeclared.name()));
        }
    }

    /** Gives the source columns that settings such as {@code key} name, by setting. */
    private Map<String, List<String>> namedBySettings() {
        Table table = target.table();
        Map<String, List<String>> named = new LinkedHashMap<>();
        named.put("key", table.rules().key());
        named.put("within", table.write().within());
        named.put("latest_by", Stream.ofNullable(table.rules().latestBy()).toList());
        named.put("changed_at", Stream.ofNullable(table.dimension().changedAt()).toList());
        named.put("cursor", table.extract() instanceof Extract.Cursor cursor ? List.of(cursor.column()) : List.of());
        named.put(
                "lookups",
                table.lookups().stream()
                        .flatMap(lookup -> lookup.reads().stream())
                        .toList());
        named.put("distribute_by", target.placement().columnName().stream().toList());
        return named;
    }

    private void requireAll(List<ColumnRule> declared, List<String> present) {
        Rules rules = target.table().rules();

        for (ColumnRule rule : declared) {
            boolean missing = !Names.contains(present, rule.name())
                    || (!rule.isFileName()
                            && Column.find(batch.columns(), rule.from()).isEmpty());
            if (missing && !rules.isRetired(rule.name())) {

                throw new Failure(
                        ErrorCode.COLUMN_MISSING,
                        "'columns' names the column '{}', which the source does not have." + REMEDY + "{}",
                        safe(rule.from()),
                        Names.hintFromData(rule.from(), Column.names(batch.columns())));
            }
        }
        namedBySettings()
                .forEach((key, names) -> names.stream()
                        .filter(name -> !Names.contains(present, name))
                        .findFirst()
                        .ifPresent(name -> {
                            throw new Failure(
                                    ErrorCode.COLUMN_MISSING,
                                    "'{}' names the column '{}', which the source does not have.{}",
                                    safe(key),
                                    safe(name),
                                    Names.hintFromData(name, present));
                        }));
        for (String name : target.isMadeBySmelter() && TargetSchemaPlanner.followsSource(target.table())
                ? List.<String>of()
                : target.previousSourceColumns()) {
            if (!Names.contains(present, name)
                    && !rules.isRetired(name)
                    // Anybody may push a column once, so the push's connector judges what a later one lacks.
                    && !target.table().has(SourceTrait.PUSHED)
                    && target.stored().flatMap(stored -> stored.column(name)).isPresent()) {
                throw new Failure(
                        ErrorCode.COLUMN_MISSING,
                        "The column '{}' was loaded before, and the source no longer has it." + REMEDY,
                        safe(name));
            }
        }
    }

    private ColumnConversion conversion(Column from, String declaredName, @Nullable ColumnRule rule) {
        Table table = target.table();
        Optional<StoredTable> userTable = target.stored()
                .filter(stored -> !target.isMadeBySmelter() && ColumnMapping.isStored(table, declaredName));
        Optional<Column> userColumn = userTable.flatMap(stored -> stored.column(declaredName));
        String name = storedName(from, declaredName);
        Optional<SqlType> type = Optional.ofNullable(rule)
                .map(ColumnRule::type)
                .or(() -> userColumn.map(Column::type).filter(stored -> !stored.equals(from.type())))
                .or(() -> typeOfEarlierPushes(from, name, rule));
        Column to =
                type.map(stated -> target.dialect().column(name, stated)).orElseGet(() -> withSourceType(from, name));
        if (rule != null && rule.mask() != null) {
            to = target.dialect()
                    .column(
                            name,
                            rule.mask() instanceof Mask.Hash ? HASH : to.type().isText() ? to.type() : SqlType.TEXT);
        } else if (rule != null
                && type.isEmpty()
                && from.type().isText()
                && (rule.cleaning().isAny() || rule.typeOptions().defaultText() != null)) {
            // A cleaned value or a default may be longer than the source's own values.
            to = target.dialect().column(name, SqlType.TEXT);
        }
        if (target.isMadeBySmelter() && TargetSchemaPlanner.isIndexed(table, name)) {
            to = target.catalog().indexable(to);
        }
        boolean required = (rule != null && rule.constraints().required())
                || name.equalsIgnoreCase(table.dimension().changedAt())
                || target.placement().isBy(name)
                || userTable.filter(stored -> stored.notNull().contains(name)).isPresent();
        return new ColumnConversion(
                from,
                to,
                table.rules().isKey(name)
                        ? ColumnConversion.Need.KEY
                        : required ? ColumnConversion.Need.REQUIRED : ColumnConversion.Need.OPTIONAL,
                rule);
    }

    /** Gives the stored type where a push's format has another for the same values, as CSV has text for JSON's numbers. */
    private Optional<SqlType> typeOfEarlierPushes(Column from, String name, @Nullable ColumnRule rule) {
        Table table = target.table();
        return target.stored()
                .filter(stored -> table.has(SourceTrait.PUSHED)
                        && !TargetSchemaPlanner.followsSource(table)
                        && (rule == null || rule.mask() == null))
                .flatMap(stored -> stored.column(name))
                .map(Column::type)
                .filter(stored -> stored.widenedFor(from.type()).isEmpty());
    }

    private Column withSourceType(Column from, String name) {
        Table table = target.table();
        if (from.type().isText()
                && table.dimension().surrogateKey() != null
                && target.isMadeBySmelter()
                && !from.type().holds(MEMBER_TEXT)) {
            return target.dialect().column(name, MEMBER_TEXT);
        }
        return table.has(SourceTrait.IN_WAREHOUSE)
                ? from.named(name)
                : target.dialect().column(name, from.type());
    }

    /** Gives a column's name in the letter case that the table has, or is to have. A model's own names stay as they are. */
    private String storedName(Column from, String declared) {
        Table table = target.table();
        boolean keepsColumns = !(target.isMadeBySmelter() && TargetSchemaPlanner.followsSource(table));
        return target.stored()
                .filter(stored -> keepsColumns)
                .flatMap(stored -> stored.column(declared))
                .map(Column::name)
                .orElseGet(
                        () -> table.has(SourceTrait.IN_WAREHOUSE) && from.name().equals(declared)
                                ? declared
                                : target.dialect().identifier(declared));
    }

    /** Gives the rules, with a numbered {@code from} where the batch tells names apart by their letter case. */
    private List<ColumnRule> asInBatch(Rules rules) {
        List<ColumnRule> distinct = rules.withDistinctSources().columns();
        return IntStream.range(0, distinct.size())
                .mapToObj(i ->
                        Column.find(batch.columns(), distinct.get(i).from()).isPresent()
                                ? distinct.get(i)
                                : rules.columns().get(i))
                .toList();
    }
}
