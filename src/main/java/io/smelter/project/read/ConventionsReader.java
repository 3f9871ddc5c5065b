package io.smelter.project.read;

import io.smelter.project.Grant;
import io.smelter.project.Hooks;
import io.smelter.project.Members;
import io.smelter.project.Secrets;
import io.smelter.project.UserSql;
import io.smelter.project.ValidityColumns;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the keys that fit a table into a warehouse with conventions of its own. */
final class ConventionsReader {
    private ConventionsReader() {}

    static ValidityColumns validity(Setting columns) {
        columns.allowing(List.of("valid_from", "valid_to", "is_current", "is_deleted"));
        ValidityColumns usual = ValidityColumns.DEFAULT;
        ValidityColumns named = new ValidityColumns(
                columns.get("valid_from").text().orElse(usual.validFrom()),
                columns.get("valid_to").text().orElse(usual.validTo()),
                columns.has("is_current") ? columns.get("is_current").text().orElse(null) : usual.isCurrent(),
                columns.get("is_deleted").text().orElse(usual.isDeleted()));
        if (named.names().stream().map(Names::fold).distinct().count()
                < named.names().size()) {
            columns.problem("Each of 'system_columns' needs a name of its own.");
        }
        return named;
    }

    static Members members(Setting members) {
        members.allowing("unknown", "corrupt");
        return new Members(
                key(members, "unknown", Members.DEFAULT.unknown()), key(members, "corrupt", Members.DEFAULT.corrupt()));
    }

    private static @Nullable Long key(Setting members, String name, @Nullable Long usual) {
        return members.has(name)
                ? members.get(name)
                        .matching("-?\\d{1,9}", "a whole number, or null")
                        .map(Long::valueOf)
                        .orElse(null)
                : usual;
    }

    static List<Grant> grants(Setting grants) {
        return grants.allowing(Grant.PRIVILEGES).entries().stream()
                .flatMap(privilege -> privilege.texts().stream().map(role -> new Grant(privilege.key(), role)))
                .distinct()
                .toList();
    }

    static Hooks hooks(Setting root) {
        List<UserSql> before = statements(root.get("before"));
        List<UserSql> after = statements(root.get("after"));
        Stream<String> variables = Stream.of("before", "after")
                .flatMap(key -> root.get(key).items().stream())
                .flatMap(Setting::credentialValues);
        Stream<String> passwords = Stream.concat(before.stream(), after.stream())
                .flatMap(sql -> Secrets.inSql(sql.text().text()));
        return new Hooks(
                before,
                after,
                Stream.concat(variables, passwords)
                        .filter(secret -> !secret.isEmpty())
                        .toList());
    }

    private static List<UserSql> statements(Setting hook) {
        List<UserSql> all = new ArrayList<>();
        for (Setting item : hook.values()) {
            item.text().map(item::asSql).ifPresent(sql -> {
                all.add(sql);
                if (sql.text().controlsTransactions()) {
                    item.problem(
                            "A hook runs in the load's transaction, so it cannot begin, commit or roll back one. Use write: script for that.");
                }
            });
        }
        return all;
    }
}
