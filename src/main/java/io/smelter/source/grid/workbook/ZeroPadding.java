package io.smelter.source.grid.workbook;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Shows numbers as a format that pads with zeros does, such as {@code 00000}, {@code 000-00-0000} or {@code "A"00.00}.
 * Unlike a spreadsheet, it never rounds to the format's decimals.
 *
 * <p>A format has up to four sections between semicolons. They are for positive numbers, negative ones, zero and text,
 * unless a section has a condition such as {@code [<=99999]}. The digits fill the chosen section's placeholders from
 * the right.
 */
record ZeroPadding(List<Section> sections) {
    private static final Pattern TOKEN = Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[[^]]*]|.", Pattern.DOTALL);
    private static final Pattern CONDITION = Pattern.compile("\\[([<>=]{1,2})\\s*(-?\\d+(?:\\.\\d+)?)]");
    /** Matches the outline of a section that pads. Thousands, percentages, exponents and fractions mark amounts. */
    private static final Pattern PADS = Pattern.compile("[#?]*0[0#?]+(\\.[0#?]*)?");

    private static final MathContext SPREADSHEET_DIGITS = new MathContext(15);

    private record Section(
            List<String> tokens, boolean pads, @Nullable Condition condition) {
        static Section of(List<String> tokens) {
            String outline = tokens.stream()
                    .filter(token -> token.matches("[0#?.,%/Ee]"))
                    .collect(joining());
            // A slash between zeros is a separator, as in 0000/00. A fraction has other placeholders.
            boolean pads = PADS.matcher(outline.matches("[0/]+") ? outline.replace("/", "") : outline)
                    .matches();
            return new Section(
                    tokens,
                    pads,
                    tokens.stream()
                            .map(CONDITION::matcher)
                            .filter(Matcher::matches)
                            .findFirst()
                            .map(found -> new Condition(found.group(1), new BigDecimal(found.group(2))))
                            .orElse(null));
        }

        boolean takes(BigDecimal number) {
            if (condition == null) {
                return true;
            }
            int order = number.compareTo(condition.bound());
            return condition.operator().contains(order < 0 ? "<" : order > 0 ? ">" : "=");
        }
    }

    private record Condition(String operator, BigDecimal bound) {}

    /** Parses a format, if any of its sections pads. */
    static Optional<ZeroPadding> of(String code) {
        List<Section> sections = new ArrayList<>();
        List<String> tokens = new ArrayList<>();
        for (String token :
                TOKEN.matcher(code + ";").results().map(MatchResult::group).toList()) {
            if (token.equals(";")) {
                sections.add(Section.of(List.copyOf(tokens)));
                tokens.clear();
            } else {
                tokens.add(token);
            }
        }
        sections.removeIf(section -> section.tokens().contains("@"));
        return sections.stream().anyMatch(Section::pads) ? Optional.of(new ZeroPadding(sections)) : Optional.empty();
    }

    /** Gives the text that the number is shown as, unless its section does not pad. */
    Optional<String> show(BigDecimal stored) {
        BigDecimal number =
                stored.scale() > 0 ? stored.round(SPREADSHEET_DIGITS).stripTrailingZeros() : stored;
        return sectionFor(number)
                .filter(Section::pads)
                .map(section -> (number.signum() < 0 ? "-" : "")
                        + fill(section.tokens(), number.abs().toPlainString()));
    }

    private Optional<Section> sectionFor(BigDecimal number) {
        if (sections.get(0).condition() != null) {
            return sections.stream().filter(section -> section.takes(number)).findFirst();
        }
        // A negative number's own section may show its sign by a colour alone, so the first section is used for it.
        return Optional.of(sections.get(number.signum() == 0 && sections.size() > 2 ? 2 : 0));
    }

    private static String fill(List<String> tokens, String number) {
        int point = tokens.contains(".") ? tokens.indexOf(".") : tokens.size();
        String[] digits = number.split("\\.", -1);
        String whole = digits[0].equals("0") ? "" : digits[0];
        String fraction = digits.length > 1 ? digits[1] : "";
        List<Integer> places = IntStream.range(0, tokens.size())
                .filter(i -> tokens.get(i).length() == 1 && "0#?".contains(tokens.get(i)))
                .boxed()
                .toList();
        int wholePlaces = (int) places.stream().filter(place -> place < point).count();
        int decimals = places.size() - wholePlaces;
        String[] shown = tokens.stream().map(ZeroPadding::literal).toArray(String[]::new);
        for (int i = 0; i < places.size(); i++) {
            // The first placeholder takes the digits that the others have no room for, and so does the last.
            int at = i < wholePlaces ? whole.length() - wholePlaces + i : i - wholePlaces;
            String taken = i < wholePlaces
                    ? at < 0 ? "" : whole.substring(i == 0 ? 0 : at, at + 1)
                    : at >= fraction.length()
                            ? ""
                            : fraction.substring(at, at == decimals - 1 ? fraction.length() : at + 1);
            shown[places.get(i)] = taken.isEmpty() && tokens.get(places.get(i)).equals("0") ? "0" : taken;
        }
        if (decimals == 0 && !fraction.isEmpty()) {
            shown[point < shown.length ? point : places.get(wholePlaces - 1)] +=
                    (point < shown.length ? "" : ".") + fraction;
        }
        return String.join("", shown).strip();
    }

    /** Gives the text that a token shows. Colours, locales and alignment show none. */
    private static String literal(String token) {
        return token.length() == 1
                ? token
                : switch (token.charAt(0)) {
                    case '"' -> token.substring(1, token.length() - 1);
                    case '\\' -> token.substring(1);
                    case '[', '_', '*' -> "";
                    default -> token;
                };
    }
}
