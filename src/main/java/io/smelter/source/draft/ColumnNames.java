package io.smelter.source.draft;

import static io.smelter.sql.Names.fold;

import java.util.regex.Pattern;

/** Guesses from a column's name what its values are. */
final class ColumnNames {

    private static final Pattern KEY = Pattern.compile(".*(id|key|code)|.*\\b(no|nr|num|number|sku|line)");
    private static final Pattern IDENTIFIER = Pattern.compile("(.* )?(id|key|code|no|nr)s?");
    private static final Pattern DAY = Pattern.compile("(.* )?(date|day|on|at|dt)( .*)?");
    private static final Pattern CODE =
            Pattern.compile("(.* )?(zip|zipcode|postal|postcode|plz|phone|telephone|tel|mobile|fax|ssn"
                    + "|iban|isbn|ean|upc|gtin|sku|ip|version)( (code|no|nr|num|number|address))?");

    private ColumnNames() {}

    /** Splits a name into lower-case words, so that {@code shipPostalCode} equals {@code SHIP_POSTAL_CODE}. */
    static String words(String name) {
        return fold(name.replaceAll("(\\p{Ll})(\\p{Lu})", "$1 $2"))
                .replaceAll("[^\\p{L}\\d]+", " ")
                .strip();
    }

    static boolean isKeyLike(String name) {
        return KEY.matcher(words(name)).matches();
    }

    /** Is stricter than {@link #isKeyLike}, which accepts {@code orderid} and therefore also {@code paid}. */
    static boolean isIdentifier(String name) {
        return IDENTIFIER.matcher(words(name)).matches();
    }

    static boolean isDay(String name) {
        return DAY.matcher(words(name)).matches();
    }

    /** Says whether the name suggests a code made of digits, which may later have a leading zero or a letter. */
    static boolean isCode(String name) {
        return CODE.matcher(words(name)).matches();
    }
}
