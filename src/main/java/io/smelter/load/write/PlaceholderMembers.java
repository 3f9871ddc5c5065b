package io.smelter.load.write;

import static io.smelter.error.Message.safe;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.Duplicates;
import io.smelter.load.table.Inserter;
import io.smelter.load.table.SystemColumns;
import io.smelter.load.table.Target;
import io.smelter.project.Lookup;
import io.smelter.project.Members;
import io.smelter.project.Table;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.StoredTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Maintains a dimension's members -1 (Unknown) and -2 (Corrupt), which facts point at when they have no real member.
 */
public record PlaceholderMembers(Session session, Target target, ColumnMapping mapping, Inserter inserter) {

    /** Inserts the two members or updates their labels, and says whether it updated any. */
    public boolean ensure() {
        String key = target.table().dimension().surrogateKey();
        if (key == null) {
            return false;
        }
        Members members = target.table().dimension().members();
        List<Long> present = present(key);
        List<Column> columns = Stream.concat(Stream.of(mapping.column(key)), mapping.writtenColumns().stream())
                .distinct()
                .toList();
        long relabelled = 0;
        for (long member : members.keys()) {
            Map<String, String> values = new LinkedHashMap<>();
            columns.forEach(column -> values.put(column.name(), value(column, member, key)));
            if (!present.contains(member)) {
                String row = values.entrySet().stream()
                        .map(value -> value.getValue() + " as " + target.quote(value.getKey()))
                        .collect(joining(", ", "select ", ""));
                insert(member, new Relation(session, Query.of(row), columns));
            } else if (target.wasAltered()) {
                // A column that is new needs its labels too.
                String differs = Conditions.any(columns.stream()
                        .map(column ->
                                session.dialect().differs(column.quoted(), value(column, member, key), column.type())));
                relabelled += session.execute(inserter.stamp()
                        .update(target, values, "", target.quote(key) + " = " + member + " and " + differs));
            }
        }
        return relabelled > 0;
    }

    private void insert(long member, Relation row) {
        try {
            inserter.insert(row);
        } catch (SqlFailure e) {
            if (e.code() != ErrorCode.CONSTRAINT_VIOLATED) {
                throw e;
            }

            throw new Failure(
                    e.error()
                            .map(cause -> Message.of(
                                    "The member {} cannot be added: {} Insert its row yourself, with values that the table takes.",
                                    member,
                                    cause)),
                    e);
        }
    }

    /** Gives the members that the write will leave in place, if the table generates its own keys. */
    public List<Long> keptByWrite() {
        return target.startsEmpty()
                ? List.of()
                : generatedKey().map(this::present).orElse(List.of());
    }

    /** Refuses a generated key that is a member's or another row's, since facts would then point at the wrong row, or at two. */
    public void requireUnusedKeys(List<Long> membersBefore) {
        generatedKey().ifPresent(key -> {
            Query repeated =
                    Duplicates.of(Query.allOf(target.quoted()), List.of(mapping.column(key)), session.dialect());
            if (!membersBefore.containsAll(present(key)) || session.exists(repeated)) {
                throw new Failure(
                        ErrorCode.DUPLICATE_KEY,
                        "A value of '{}' would belong to two rows, or to a row and a placeholder member. Correct any that repeat, and restart its sequence or identity above the stored keys and those of 'members'.",
                        safe(key));
            }
        });
    }

    private Optional<String> generatedKey() {
        return target.stored()
                .map(StoredTable::identity)
                .filter(name -> name.equalsIgnoreCase(target.table().dimension().surrogateKey()));
    }

    private List<Long> present(String key) {
        return session.query(
                "select %1$s from %2$s where not (%3$s)"
                        .formatted(target.quote(key), target.quoted(), target.isRealMember()),
                row -> row.getLong(1));
    }

    /** Refuses a member above 0 that is not stored yet, since a new row could be given its key. */
    public void requireNoKeyAtRisk() {
        String key = target.table().dimension().surrogateKey();
        List<Long> positive = target.table().dimension().members().keys().stream()
                .filter(member -> member > 0)
                .toList();
        if (key != null
                && !positive.isEmpty()
                && (target.startsEmpty() || !present(key).containsAll(positive))) {
            throw new Failure(
                    ErrorCode.INVALID_PROJECT,
                    "'members' has a key above 0, which a new row could be given. Insert that member's row yourself, or choose 0 or less.");
        }
    }

    /** Gives the key of the like placeholder in the dimension that a column looks up. */
    private String lookedUp(Lookup lookup, boolean isUnknown, Column column) {
        Members theirs = inserter.project()
                .resolver()
                .find(lookup.dimension().name())
                .orElseThrow()
                .dimension()
                .members();
        Long key = isUnknown || theirs.corrupt() == null ? theirs.unknown() : theirs.corrupt();
        return key == null ? session.dialect().tryCast("null", column, column) : key.toString();
    }

    private String value(Column column, long member, String surrogateKey) {
        Dialect dialect = session.dialect();
        Table table = target.table();
        String name = column.name();
        boolean isUnknown = Objects.equals(table.dimension().members().unknown(), member);
        Optional<Lookup> lookup = table.lookup(name);
        if (name.equalsIgnoreCase(surrogateKey)) {
            return String.valueOf(member);
        } else if (lookup.isPresent()) {
            return lookedUp(lookup.get(), isUnknown, column);
        }
        SqlType type = mapping.conversion(name).to().type();
        String label = isUnknown ? "Unknown" : "Corrupt";
        boolean nullable = target.stored()
                        .filter(stored -> stored.notNull().contains(name))
                        .isEmpty()
                && (isUnknown
                        || !table.rules().isKey(name)
                        || target.isMadeBySmelter()
                        || session.catalog().takesRepeatedNulls(target.name(), name));
        if (nullable
                && !(type.isText()
                        && !table.rules().isKey(name)
                        && type.holds(SqlType.text(SystemColumns.LONGEST_LABEL)))) {
            return dialect.tryCast("null", column, column);
        }
        return switch (type.kind()) {
            case TEXT ->
                dialect.text(label.substring(
                        0,
                        type.size() == 0
                                ? SystemColumns.LONGEST_LABEL
                                : Math.min(type.size(), SystemColumns.LONGEST_LABEL)));
            // A key may have a unique constraint, so the two members differ in it.
            case DATE, TIMESTAMP, TIMESTAMPTZ ->
                dialect.cast(dialect.text(isUnknown || !table.rules().isKey(name) ? "1900-01-01" : "1900-01-02"), type);
            case TIME -> dialect.cast(dialect.text("00:00:00"), type);
            case UUID -> dialect.literal(new TypedValue(type, new UUID(0, -member)));
            case BINARY -> dialect.literal(new TypedValue(type, new byte[] {(byte) member}));
            // These cannot be negative.
            case TINYINT, BOOLEAN -> dialect.cast("0", type);
            default -> dialect.cast(String.valueOf(member), type);
        };
    }
}
