package io.smelter.project;

import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds passwords, tokens and keys in text.
 *
 * <p>There are two questions. What <em>may</em> be a secret is not shown or stored, so that test errs toward yes. What
 * <em>is</em> a credential is taken not to decide any row, so that test errs toward no.
 */
public final class Secrets {
    private static final String HIDDEN = "***";
    private static final String PASSWORD = "password|pwd|secret";

    /** A value of a SQL Server URL that is between braces, in which a closing brace is doubled. */
    private static final String BRACED = "\\{(?:[^}]|}})*+}";

    /** Drivers and web services have many names for a secret, so anything that looks like one counts. */
    private static final String SUSPECT = "pass|pw|secret|token|key|credential|auth|sig";

    private static final Pattern SUSPECT_NAME = Pattern.compile("(?i)" + SUSPECT + "|cookie");
    private static final Pattern SUSPECT_URL =
            Pattern.compile("(?i)@|(?:" + SUSPECT + ")[\\w.-]*\\s*=|[?&](?:code|appid)=");
    private static final Pattern SUSPECT_PARAMETER =
            Pattern.compile("(?i)[?&](?:[^=&]*(?:" + SUSPECT + ")[^=&]*|code|appid)=([^&#{]+)");

    /**
     * Matches the names of credential headers, but not every "key": a header such as X-Partition-Key picks rows. Stored
     * hashes of logic depend on this pattern.
     */
    private static final Pattern CREDENTIAL_HEADER = Pattern.compile(
            "(?i)auth(?!or\\b)|token|secret|cookie|password|signature|(^|^x|api|app|access|subscription)[-_]?key");

    private static final String CREDENTIAL = "key|sig|auth|appid|(?:[\\w.-]*[-_.])?(?:" + PASSWORD
            + "|pass|passwd|signature|credential|(?:api|app|access|auth|client|private|secret|subscription)[-_]?(?:key|token|secret)|token)";
    private static final Pattern CREDENTIAL_NAME = Pattern.compile("(?i)" + CREDENTIAL);
    private static final Pattern CREDENTIAL_PARAMETER = Pattern.compile("(?i)([?&](?:" + CREDENTIAL + ")=)[^&#{]*");

    /** Matches a credential in JSON, XML or a form. Group 1 is what leads up to its value, and group 2 is the value. */
    private static final Pattern CREDENTIAL_IN_BODY = Pattern.compile("(?i)(\"(?:" + CREDENTIAL
            + ")\"\\s*:\\s*\"?|<(?:\\w+:)?(?:" + CREDENTIAL + ")(?:\\s[^<>]*)?>|(?<![^&\\s])(?:" + CREDENTIAL + ")=\"?)"
            + "((?<=\")(?!\\{\\w+})(?:[^\"\\\\]|\\\\.)++|(?<=>)[^<{][^<]*|(?<==)[^&{\"][^&]*|\\d+)");

    private static final Pattern IN_JDBC_URL = Pattern.compile(
            "(?i)(?:" + PASSWORD + "|token)\\s*=\\s*(" + BRACED + "|[^;&]+)|//[^/:]*:([^/]+)@|:\\w+/([^/]+)@");
    private static final Pattern IN_MESSAGE =
            Pattern.compile("(?i)((?:" + PASSWORD + ")\\s*=\\s*)(?:" + BRACED + "|[^;\\n]*[^;\\n'.])");

    /** The names that SQL and connection strings give to secrets. */
    private static final String SQL_SECRET =
            PASSWORD + "|secret_access_key|(?:bearer|session|access)_token|accountkey|sharedaccess(?:key|signature)";

    /**
     * Matches passwords as in {@code create login … with password = '…'}, {@code secret '…'}, the connection string of
     * {@code openrowset}, and {@code attach 'postgresql://user:…@host'}. The quotes are doubled where the SQL is itself quoted, as in YAML.
     */
    private static final Pattern IN_SQL = Pattern.compile("(?i)((?:" + SQL_SECRET
            + ")(?:\\h*[=\\h]\\h*N?(?:''(?=[^'\\s,)][^'\\n]*'')|'(?=.*'))|=(?![$@'\"]))|://[^/:@\\s'\"]+:(?=[^/\\s'\"$][^/\\s'\"]*@))"
            + "((?<='')[^'\\n]++|(?<=')(?:[^'\\n]|'')++|(?<=:)[^/\\s'\"]+(?=@)|" + BRACED + "|[^;'\"\\s]++)");

    private static final Pattern PASSWORD_PROPERTY =
            Pattern.compile("(?i);\\s*password\\s*=\\s*(" + BRACED + "\\s*|[^;]*)");
    private static final Pattern PASSWORD_PARAMETER = Pattern.compile("(?i)(?<=[?&])password=[^&]*&?");

    /** The mask key, as the SQL of a hash holds it: one block of SHA-256, in hex. */
    private static final Pattern MASK_KEY = Pattern.compile("(?<=unhex\\(')\\p{XDigit}{128}");

    private Secrets() {}

    /** Says whether a header of this name may hold a secret. */
    public static boolean isSuspectName(String name) {
        return SUSPECT_NAME.matcher(name).find();
    }

    /** Says whether a JDBC or web URL may hold a secret. */
    public static boolean mayBeIn(String url) {
        return SUSPECT_URL.matcher(url).find();
    }

    public static boolean isCredentialHeader(String name) {
        return CREDENTIAL_HEADER.matcher(name).find();
    }

    /** Says whether a variable, or a parameter in a URL's query, is named like a credential. */
    public static boolean isCredentialName(String name) {
        return CREDENTIAL_NAME.matcher(name).matches();
    }

    /** Gives the values in a web URL's query that may be secrets. */
    public static Stream<String> inQuery(String url) {
        return SUSPECT_PARAMETER.matcher(url).results().map(match -> match.group(1));
    }

    /** Gives a web URL without the values of the credentials in its query. */
    public static String withoutCredentials(String url) {
        return CREDENTIAL_PARAMETER.matcher(url).replaceAll("$1");
    }

    /** Gives the credentials in the text of a request's body. */
    public static Stream<String> inBody(String body) {
        return CREDENTIAL_IN_BODY.matcher(body).results().map(match -> match.group(2));
    }

    public static String withoutCredentialsInBody(String body) {
        return CREDENTIAL_IN_BODY.matcher(body).replaceAll("$1");
    }

    public static Stream<String> inJdbcUrl(String url) {
        return IN_JDBC_URL
                .matcher(url)
                .results()
                .flatMap(match -> Stream.of(match.group(1), match.group(2), match.group(3)))
                .filter(Objects::nonNull);
    }

    /** Gives a JDBC URL's driver, server and path, with no login and no settings. */
    public static String withoutSettings(String url) {
        return url.replaceFirst("(?s)[;?].*", "").replaceFirst("(//|:)[^/:]*[:/][^/]*@", "$1");
    }

    /** Gives a JDBC URL without its {@code password} setting. */
    public static String withoutPassword(String url) {
        // Where settings follow a ?, a semicolon may be part of one.
        return url.matches("(?s)[^;]*\\?.*")
                ? PASSWORD_PARAMETER.matcher(url).replaceAll("").replaceFirst("[?&]$", "")
                : PASSWORD_PROPERTY.matcher(url).replaceAll("");
    }

    /** Gives a JDBC URL without its password, or nothing if the rest may still hold a secret. */
    public static Optional<String> ifSafeToShow(String url) {
        // A password with an unescaped separator in it would leave its tail behind.
        boolean hasTail = url.matches("(?is).*password\\s*=[^{;&]*[;&][^=;&]+([;&].*)?");
        return Optional.of(withoutPassword(url)).filter(rest -> !hasTail && !mayBeIn(rest));
    }

    /** Hides these values wherever they occur. The longest goes first, since it may contain another. */
    public static String hide(String text, Stream<String> secrets) {
        return secrets.sorted(Comparator.comparing(String::length).reversed())
                .reduce(text, (shown, secret) -> shown.replace(secret, HIDDEN));
    }

    /** Hides the passwords of any JDBC URL that a message quotes. */
    public static String hideInMessage(String message) {
        return IN_MESSAGE.matcher(message).replaceAll("$1" + HIDDEN);
    }

    public static Stream<String> inSql(String sql) {
        return IN_SQL.matcher(sql).results().map(match -> match.group(2));
    }

    public static String hideInSql(String sql) {
        return replaceInSql(MASK_KEY.matcher(sql).replaceAll(HIDDEN), match -> HIDDEN);
    }

    /** Replaces each password in SQL. In each match, group 2 is the password. */
    public static String replaceInSql(String sql, Function<MatchResult, String> replacement) {
        return IN_SQL.matcher(sql).replaceAll(match -> "$1" + Matcher.quoteReplacement(replacement.apply(match)));
    }
}
