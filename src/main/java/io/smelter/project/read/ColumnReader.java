package io.smelter.project.read;

import static io.smelter.sql.Names.fold;

import io.smelter.project.ColumnRule;
import io.smelter.project.Mask;
import io.smelter.project.Scd;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads {@code columns:}. */
final class ColumnReader {
    private static final List<String> KEYS = List.of(
            "from",
            "at",
            "trim",
            "case",
            "null_if",
            "map",
            "else",
            "default",
            "type",
            "format",
            "decimal",
            "round",
            "on_invalid",
            "required",
            "min",
            "max",
            "allowed",
            "mask",
            "store",
            "scd",
            "description");

    private ColumnReader() {}

    static List<ColumnRule> read(Setting columns) {
        Set<String> seen = new HashSet<>();
        List<ColumnRule> rules = new ArrayList<>();
        for (Setting entry : columns.entries()) {
            if (!seen.add(fold(entry.key()))) {
                entry.problem("'" + entry.key() + "' is declared twice: column names ignore letter case.");
            }
            rules.add(
                    entry.isMap()
                            ? rule(entry.key(), entry.allowing(KEYS), entry.get("type"))
                            : rule(entry.key(), entry.absent(), entry));
        }
        return List.copyOf(rules);
    }

    private static ColumnRule rule(String name, Setting column, Setting typeSetting) {
        SqlType type = typeSetting.as(SqlType::parse).orElse(null);
        Function<Setting, Optional<String>> value = setting -> setting.as(
                text -> type == null ? text : TypedValue.parse(type, text).toString());
        Mask mask = column.get("mask")
                .oneOf("last4", "hash", "drop")
                .map(word -> mask(word, column.get("mask")))
                .orElse(null);
        return new ColumnRule(
                name,
                column.get("from").text().orElse(name),
                cleaning(column),
                typeOptions(column, type, value.apply(column.get("default")).orElse(null)),
                new ColumnRule.Constraints(
                        column.get("required").flag(false),
                        value.apply(requireType(
                                        column.get("min"),
                                        type,
                                        ColumnReader::isOrdered,
                                        "a bound of numbers, dates and times"))
                                .orElse(null),
                        value.apply(requireType(
                                        column.get("max"),
                                        type,
                                        ColumnReader::isOrdered,
                                        "a bound of numbers, dates and times"))
                                .orElse(null),
                        column.get("allowed").items().stream()
                                .flatMap(item -> value.apply(item).stream())
                                .toList()),
                mask,
                column.get("store").flag(true) && !(mask instanceof Mask.Drop),
                scd(column.get("scd")).orElse(null));
    }

    private static ColumnRule.Cleaning cleaning(Setting column) {
        Setting map = column.get("map");
        // 'else' may stand beside the map or in it.
        Setting otherwise = column.has("else") ? column.get("else") : map.get("else");
        boolean hasOtherwise = column.has("else") || map.has("else");
        if (hasOtherwise && !map.isPresent()) {
            otherwise.problem(
                    "'else' is for the values that 'map' does not list. Add a map, or use 'default' for nulls.");
        }
        return new ColumnRule.Cleaning(
                column.get("trim").flag(false),
                column.get("case").oneOf("upper", "lower").orElse(null),
                column.get("null_if").words(),
                map.entries().stream()
                        .filter(entry -> !entry.key().equals("else") || column.has("else"))
                        .map(ColumnReader::mapped)
                        .toList(),
                hasOtherwise ? Optional.of(mapped(otherwise)) : Optional.empty());
    }

    private static ColumnRule.Mapped mapped(Setting entry) {
        return new ColumnRule.Mapped(entry.key(), entry.text().orElse(null));
    }

    private static ColumnRule.TypeOptions typeOptions(
            Setting column, @Nullable SqlType type, @Nullable String defaultText) {
        return new ColumnRule.TypeOptions(
                defaultText,
                type,
                requireType(column.get("format"), type, it -> it.hasDate() || it.hasTime(), "for dates and times")
                        .as(DatePatterns::strftime)
                        .orElse(null),
                requireType(column.get("decimal"), type, SqlType::isNumber, "the decimal mark of numbers")
                        .oneOf(".", ",")
                        .orElse(null),
                round(
                        requireType(
                                column.get("round"), type, SqlType::isExactNumber, "for whole numbers and decimals"),
                        type == null || !type.isExactNumber() ? SqlType.MAX_PRECISION : type.scale()),
                requireType(column.get("on_invalid"), type, it -> true, "for values that do not fit a type")
                        .oneOf("set_null", "reject")
                        .filter("set_null"::equals)
                        .isPresent());
    }

    private static @Nullable Integer round(Setting round, int scale) {
        Integer digits = round.matching("true|false|\\d{1,2}", "true, or a number of decimals")
                .filter(text -> !text.equals("false"))
                .map(text -> text.equals("true") ? scale : Integer.parseInt(text))
                .orElse(null);
        if (digits != null && digits > scale) {
            round.problem("The type has " + scale + " decimals, so it cannot keep " + digits + ". Use round: true.");
        }
        return digits;
    }

    private static boolean isOrdered(SqlType type) {
        return type.isNumber() || type.hasDate() || type.hasTime();
    }

    private static Setting requireType(
            Setting setting, @Nullable SqlType type, Predicate<SqlType> accepts, String purpose) {
        if (setting.isPresent() && (type == null || !accepts.test(type))) {
            setting.problem("'" + setting.key() + "' is " + purpose + ". Give the column such a type, or remove it.");
        }
        return setting;
    }

    private static Mask mask(String word, Setting setting) {
        if (!word.equals("hash")) {
            return word.equals("drop") ? new Mask.Drop() : new Mask.Last4();
        }
        String key = setting.variable(Mask.KEY_VARIABLE).orElse("");
        if (key.isEmpty()) {
            setting.problem("A hash with no key could be reversed by trying values. Set " + Mask.KEY_VARIABLE
                    + " to a long random secret, and keep it.");
        }
        return new Mask.Hash(key);
    }

    static Optional<Scd> scd(Setting setting) {
        List<Scd> byNumber = List.of(Scd.FIXED, Scd.OVERWRITTEN, Scd.VERSIONED, Scd.WITH_PREVIOUS);
        return setting.oneOf("0", "1", "2", "3").map(Integer::parseInt).map(byNumber::get);
    }
}
