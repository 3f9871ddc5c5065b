package io.smelter.project.read;

import io.smelter.sql.Engine;
import io.smelter.sql.SqlText;
import io.smelter.sql.Token;
import java.util.regex.Pattern;

/**
 * Finds a comment that was meant as a model's header but is not one. Its keys would be ignored, masks included.
 *
 * <p>Banners have lines such as "source: the ERP" too. So a key counts only right after something like the header's
 * opening, or with a value of the form that the key takes.
 */
final class MisplacedHeaders {
    /** What may stand before a key on its line: a comment's opening, and its decoration. */
    private static final String LINE_START = "(?:^|/\\*|--)[\\h*/\\p{Pd}]*+";

    private static final String WORD_ENDS_LINE = "[\"']?\\h*(?:$|#|\\*/|\\p{Pd}{2})";

    /** The keys that are unlikely in a banner. */
    private static final String OWN_KEYS = "write|extract|columns|retired|key|where|lookups|checks|indexes|columnstore"
            + "|retries|timeout|truncate|missing|deletes|scd|compare|produces";

    private static final String UNDERSCORED_KEYS = "surrogate_key|latest_by|changed_at|deleted_when|reject_when"
            + "|max_rejects|max_shrink|renamed_from|depends_on|on_change|changed_files|same_content|fail_on_message"
            + "|distribute_by";

    private static final String TO_FIRST_KEY = "(?!\\p{Pd})(?:\\s|--|#.*+)*+";

    /**
     * Matches a few dashes before any key, or a valid opening of any length before a key that is unlikely in a banner.
     */
    private static final Pattern AFTER_AN_OPENING = Pattern.compile(
            "(?:(?:/\\*+\\s*+\\p{Pd}{1,4}+|^\\h*+(?:--\\h++)?---)%1$s(?:description|source|target|%2$s)|/\\*-{3,}+%1$s(?:%2$s))\\h*:"
                    .formatted(TO_FIRST_KEY, OWN_KEYS + "|" + UNDERSCORED_KEYS),
            Pattern.MULTILINE);

    private static final Pattern KEY_WITH_ITS_VALUE = Pattern.compile(
            LINE_START + "(?:"
                    + String.join(
                            "|",
                            "write:\\h*[\"']?(?:replace|recreate|append|merge|window|view|script)" + WORD_ENDS_LINE,
                            "(?:missing|deletes):\\h*(?:keep|delete|flag)" + WORD_ENDS_LINE,
                            "scd:\\h*\\d" + WORD_ENDS_LINE,
                            "(?:key|retired|indexes|checks|produces):\\h*\\[",
                            "(?:columns|lookups|extract):\\h*\\{",
                            "(?:expect|where):\\h*[\\w.]+\\h*(?:[=<>!]|is\\h+(?:not\\h+)?null|in\\h*\\()",
                            "(?:" + UNDERSCORED_KEYS + "):")
                    + ")",
            Pattern.MULTILINE);

    private static final Pattern MASK = Pattern.compile(
            "(?:" + LINE_START + "|[{,]\\s*+)[\"']?mask[\"']?\\h*:\\h*[\"']?(?:last4|hash|drop|\\$\\{)",
            Pattern.MULTILINE | Pattern.CASE_INSENSITIVE);

    private MisplacedHeaders() {}

    /** Looks only between the tokens, so that a string's content is not taken for a comment. */
    static boolean anyIn(String sql, Engine engine) {
        StringBuilder comments = new StringBuilder();
        int at = 0;
        for (Token token : new SqlText(sql, engine).tokens()) {
            String gap = sql.substring(at, token.start());
            if (!gap.isBlank()) {
                comments.append(gap).append("\n;\n");
            }
            at = token.end();
        }
        comments.append(sql, at, sql.length());
        return AFTER_AN_OPENING.matcher(comments).find()
                || KEY_WITH_ITS_VALUE.matcher(comments).find()
                || MASK.matcher(comments).find();
    }
}
