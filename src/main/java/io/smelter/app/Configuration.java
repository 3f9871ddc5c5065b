package io.smelter.app;

import static io.smelter.error.Message.safe;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.ConfigValidationException;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.spi.Converter;

/** The variables that all commands share: {@code maxQueue} is {@code SMELTER_MAX_QUEUE}. docs/commands.md describes them. */
@ConfigMapping(prefix = "smelter")
public interface Configuration {
    @WithDefault("sql")
    String project();

    @WithDefault("datasets")
    String data();

    @WithDefault(".smelter/warehouse.duckdb")
    String warehouse();

    @WithDefault("4")
    @WithConverter(Positive.class)
    int workers();

    @WithDefault("200")
    @WithConverter(Positive.class)
    int maxQueue();

    @WithDefault("2048")
    @WithConverter(Positive.class)
    int maxPushMb();

    @WithDefault("30")
    @WithConverter(Positive.class)
    int deadAfterSeconds();

    @WithDefault("20")
    @WithConverter(NotNegative.class)
    int drainSeconds();

    @WithDefault("120")
    @WithConverter(NotNegative.class)
    int outageSeconds();

    @WithDefault("on")
    @WithConverter(OnOrOff.class)
    boolean schedules();

    Optional<@WithConverter(Size.class) String> duckdbMemory();

    /**
     * Maps the variables to an interface, without booting Quarkus. A blank variable counts as unset, and nothing in a value
     * is expanded.
     *
     * @throws Failure that names the variable, if a converter refuses its value
     */
    static <T> T read(Class<T> mapping, Map<String, String> environment) {
        Map<String, String> variables = new HashMap<>(environment);
        variables
                .entrySet()
                .removeIf(variable -> !variable.getKey().startsWith("SMELTER_")
                        || variable.getValue().isBlank());
        try {
            return new SmallRyeConfigBuilder()
                    .withSources(new EnvConfigSource(variables, EnvConfigSource.ORDINAL))
                    .withValidateUnknown(false)
                    .withMapping(mapping)
                    .build()
                    .getConfigMapping(mapping);
        } catch (ConfigValidationException e) {
            // The library gives the property's name and the converter's message only as parts of its own.
            Matcher problem = Pattern.compile("(?s)property (\\S+) .* being converted (.*)")
                    .matcher(e.getProblem(0).getMessage());
            if (!problem.find()) {
                throw e;
            }
            String variable = problem.group(1).replaceAll("[.-]", "_").toUpperCase(Locale.ROOT);
            throw new Failure(ErrorCode.INVALID_SETTING, "{} {}", safe(variable), safe(problem.group(2)));
        }
    }

    private static String matching(String regex, String value, String expected) {
        if (!value.matches(regex)) {
            throw new IllegalArgumentException("must be " + expected + ", not '" + value + "'.");
        }
        return value;
    }

    final class Positive implements Converter<Integer> {
        @Override
        public Integer convert(String value) {
            return Integer.valueOf(matching("(?!0+$)\\d{1,4}", value, "a whole number from 1 to 9999"));
        }
    }

    final class NotNegative implements Converter<Integer> {
        @Override
        public Integer convert(String value) {
            return Integer.valueOf(matching("\\d{1,4}", value, "a whole number from 0 to 9999"));
        }
    }

    final class OnOrOff implements Converter<Boolean> {
        @Override
        public Boolean convert(String value) {
            return matching("(?i)on|off", value, "on or off").equalsIgnoreCase("on");
        }
    }

    final class Size implements Converter<String> {
        @Override
        public String convert(String value) {
            return matching("(?i)\\d+(\\.\\d+)? ?[MGT]i?B", value, "a size such as 512MB or 2GB");
        }
    }
}
