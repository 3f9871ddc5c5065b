package io.smelter.warehouse;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What an engine can keep and do. Shared code asks for these, and never for the engine's name.
 *
 * @param fractionDigits how many digits of a second its times keep
 * @param keepsNonFinite whether its floating types have NaN and the infinities
 * @param keepsNul whether its text can hold the character U+0000
 * @param convertsOnAssignment whether it converts text to one of its own types, such as an enum, without a cast
 * @param maxNameBytes the length in UTF-8 at which it would cut a name, if that is below Smelter's own limit
 * @param nullBinding the {@link java.sql.Types} code with which its driver binds a null to a column of any type
 * @param quartzDelegate the class that speaks its SQL for Quartz; absent if only one process can have it open
 */
public record Capabilities(
        int fractionDigits,
        boolean keepsNonFinite,
        boolean keepsNul,
        boolean convertsOnAssignment,
        OptionalInt maxNameBytes,
        int nullBinding,
        Optional<String> quartzDelegate) {
    /** Says whether other processes may be working in the same warehouse. */
    public boolean isShared() {
        return quartzDelegate.isPresent();
    }

    /** Refuses a name that the engine would cut short. */
    public void requireKeepsName(String name) {
        if (name.getBytes(StandardCharsets.UTF_8).length > maxNameBytes.orElse(Integer.MAX_VALUE)) {
            throw new Failure(
                    ErrorCode.TOO_LARGE,
                    "The name '{}' is longer than the {} bytes that the warehouse keeps. Give the column another name with 'from', or the table with 'target'.",
                    safe(name),
                    maxNameBytes.getAsInt());
        }
    }
}
