package io.smelter.source.draft;

import io.smelter.project.ColumnRule;
import io.smelter.project.StampColumns;
import io.smelter.project.yaml.YamlText;
import io.smelter.sql.NameLimit;
import io.smelter.sql.SqlType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One entry under a draft's {@code columns}.
 *
 * @param decimalMark null if the values need none
 * @param comment explains the type, where the user might expect another
 * @param place the key that says where the file has it, {@code at} or {@code from}, if its name does not
 */
public record DraftColumn(
        String name,
        SqlType type,
        List<String> nullWords,
        @Nullable String decimalMark,
        @Nullable String comment,
        Map<String, String> place) {

    /** PostgreSQL keeps 63 bytes of a name. */
    private static final NameLimit SHORTEST_LIMIT = new NameLimit(63, true);

    DraftColumn(
            String name, SqlType type, List<String> nullWords, @Nullable String decimalMark, @Nullable String comment) {
        this(name, type, nullWords, decimalMark, comment, Map.of());
    }

    static DraftColumn of(String name, SqlType type) {
        return new DraftColumn(name, type, List.of(), null, null);
    }

    DraftColumn withType(SqlType other) {
        return new DraftColumn(name, other, nullWords, decimalMark, comment, place);
    }

    DraftColumn withDecimalMark(@Nullable String mark) {
        return new DraftColumn(name, type, nullWords, mark, comment, place);
    }

    DraftColumn withComment(@Nullable String sentence) {
        return new DraftColumn(name, type, nullWords, decimalMark, sentence, place);
    }

    DraftColumn withPlace(Map<String, String> other) {
        return new DraftColumn(name, type, nullWords, decimalMark, comment, other);
    }

    DraftColumn renamed(String other) {
        Map<String, String> withFrom = new LinkedHashMap<>(place);
        withFrom.putIfAbsent("from", YamlText.value(name));
        return new DraftColumn(other, type, nullWords, decimalMark, comment, withFrom);
    }

    /** Shortens a name that some warehouse would refuse, since {@code init} does not know which will be used. */
    DraftColumn withPortableName() {
        String portable = SHORTEST_LIMIT.shorten(name);
        return portable.equals(name) ? this : renamed(portable);
    }

    /** Gives the rule that the project reader would make of {@link #yaml}. */
    ColumnRule rule() {
        return new ColumnRule(
                name,
                name,
                new ColumnRule.Cleaning(false, null, nullWords, List.of(), Optional.empty()),
                new ColumnRule.TypeOptions(null, type, null, decimalMark, null, false),
                new ColumnRule.Constraints(false, null, null, List.of()),
                null,
                true,
                null);
    }

    List<String> yaml() {
        if (name.equalsIgnoreCase(ColumnRule.FILE)) {
            return List.of(YamlText.comment(
                    name + " is loaded without a declaration: a declared one would hold the file's path."));
        }
        boolean isStamp = StampColumns.include(name);
        Map<String, String> rules = new LinkedHashMap<>(place);
        if (isStamp) {
            rules.putIfAbsent("from", YamlText.value(name));
        }
        rules.put("type", YamlText.value(type.toString()));
        if (decimalMark != null) {
            rules.put("decimal", YamlText.value(decimalMark));
        }
        if (!nullWords.isEmpty()) {
            rules.put("null_if", YamlText.list(nullWords));
        }
        String entry = YamlText.key(isStamp ? "source" + name : name) + ": "
                + (rules.size() == 1 ? type.toString() : YamlText.map(rules));
        return comment == null ? List.of(entry) : List.of(entry + "  " + YamlText.comment(comment));
    }
}
