package io.smelter.source.draft;

import static io.smelter.sql.Names.fold;

import java.util.regex.Pattern;

/** What a column's name says of its values. */
final class ColumnNames {

    private static final Pattern KEY = Pattern.compile(".*(id|key|code)|.*\\b(no|nr|num|number|sku|line)");
    private static final Pattern IDENTIFIER = Pattern.compile("(.* )?(id|key|code|no|nr)s?");
    private static final Pattern DAY = Pattern.compile("(.* )?(date|day|on|at|dt)( .*)?");
    private static final Pattern LABEL =
            Pattern.compile("(.* )?(zip|zipcode|postal|postcode|plz|phone|telephone|tel|mobile|fax|ssn"
                    + "|iban|isbn|ean|upc|gtin|sku|ip|version)( (code|no|nr|num|number|address))?");

    private ColumnNames() {}

    /** In lower case, with single spaces: {@code shipPostalCode} and {@code SHIP_POSTAL_CODE} are alike. */
    static String words(String name) {
        return fold(name.replaceAll("(\\p{Ll})(\\p{Lu})", "$1 $2"))
                .replaceAll("[^\\p{L}\\d]+", " ")
                .strip();
    }

    static boolean isKeyLike(String name) {
        return KEY.matcher(words(name)).matches();
    }

    /** Stricter than {@link #isKeyLike}, which takes {@code orderid}, and so also {@code paid}. */
    static boolean isIdentifier(String name) {
        return IDENTIFIER.matcher(words(name)).matches();
    }

    static boolean isDay(String name) {
        return DAY.matcher(words(name)).matches();
    }

    /** Digits that are no quantity: the next file may well have a leading zero, or a letter. */
    static boolean isLabel(String name) {
        return LABEL.matcher(words(name)).matches();
    }
}
