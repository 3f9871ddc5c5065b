package io.smelter.source.grid.workbook;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.source.grid.table.Cell;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CellFormatTest {
    private static String shown(Cell cell) {
        return cell.kind() + " " + cell.text();
    }

    private static CellFormat format(String code, boolean from1904) {
        return code.matches("id\\d+")
                ? CellFormat.ofStyles(List.of(Integer.parseInt(code.substring(2))), Map.of(), from1904)
                        .get(0)
                : CellFormat.ofStyles(List.of(164), Map.of(164, code), from1904).get(0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    00000                          | 1234       | TEXT 01234
    00000                          | 1234567    | TEXT 1234567
    00000                          | 0          | TEXT 00000
    00000                          | -12        | TEXT -00012
    000                            | 1.25       | TEXT 001.25
    00000;@                        | 12         | TEXT 00012
    [$-409]00000_)                 | 12         | TEXT 00012
    000\\-00\\-0000                | 12345678   | TEXT 012-34-5678
    (000) 000-0000                 | 301234567  | TEXT (030) 123-4567
    "A;"0000                       | 7          | TEXT A;0007
    0000/00                        | 12304      | TEXT 0123/04
    00.00                          | 1.1000000000000001 | TEXT 01.10
    00.00                          | 1.234      | TEXT 01.234
    0####                          | 1234       | TEXT 01234
    [<=99999]00000;00000\\-0000    | 2134       | TEXT 02134
    [<=99999]00000;00000\\-0000    | 21340001   | TEXT 02134-0001
    000;-000;"-"                   | 0          | NUMBER 0
    0.00                           | 5          | NUMBER 5
    0,000                          | 5          | NUMBER 5
    00%                            | 0.05       | FLOAT 0.05
    00.0E+00                       | 5          | NUMBER 5
    0.00 USD                       | 5          | NUMBER 5
    General" days"                 | 5          | NUMBER 5
    id14                           | 46023      | DATE 2026-01-01
    id22                           | 46023.5    | TIMESTAMP 2026-01-01 12:00:00
    id31                           | 46023      | DATE 2026-01-01
    id45                           | 0.001      | TIME 00:01:26.4
    id46                           | 4000.5     | TEXT 96012:00:00
    [$-F800]dddd\\,\\ mmmm\\ dd    | 46023      | DATE 2026-01-01
    yyyy-mm-dd hh:mm:ss.000        | 46023.9999999999 | DATE 2026-01-02
    h:mm AM/PM                     | 46023.5    | TIMESTAMP 2026-01-01 12:00:00
    mm:ss.0                        | 0.5        | TIME 12:00:00
    [mm]                           | 1.5        | TEXT 36:00:00
    [h]:mm                         | -0.0625    | TEXT -01:30:00
    d/m/y                          | -1         | ERROR #DATE(-1)
    d/m/y                          | 2958465.9999999999 | ERROR #DATE(2958465.9999999999)
    """)
    void aNumberMeansWhatItsFormatShows(String code, String stored, String expected) {
        assertThat(shown(format(code, false).number(stored))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    2026-04-03T10:30:00.123456       | TIMESTAMP 2026-04-03 10:30:00.123456
    2026-04-03T10:10:09.99999999999  | TIMESTAMP 2026-04-03 10:10:10
    1850-01-01                       | DATE 1850-01-01
    10:30:00                         | TIME 10:30:00
    T10:30:00Z                       | TIME 10:30:00
    PT37H30M                         | TEXT 37:30:00
    2026-04-03T10:30:00+02:00        | TEXT 2026-04-03T10:30:00+02:00
    """)
    void anIsoCellIsTakenAsWritten(String stored, String expected) {
        assertThat(shown(format("id22", true).iso(stored))).isEqualTo(expected);
    }

    @Test
    void paddingLosesNoDigit() {
        Random random = new Random(17);
        for (int round = 0; round < 2000; round++) {
            String code = "00"
                    + random.ints(random.nextInt(6), 0, 3)
                            .mapToObj(i -> List.of("0", "\\-0", "\" \"0").get(i))
                            .collect(joining())
                    + (random.nextBoolean() ? ".00" : "");
            BigDecimal number = BigDecimal.valueOf(random.nextInt(1 << random.nextInt(30)), random.nextInt(5));
            Cell cell = format(code, false).number(number.toString());
            assertThat(new BigDecimal(cell.text().replaceAll("[- ]", "")))
                    .as(code)
                    .isEqualByComparingTo(number);
        }
    }
}
