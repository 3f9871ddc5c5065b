package io.smelter.warehouse;

import java.util.Optional;

/**
 * What an engine can keep and do. Shared code asks for these, and never for the engine's name.
 *
 * @param fractionDigits how many digits of a second its times keep
 * @param keepsNonFinite whether its floating types have NaN and the infinities
 * @param nullBinding the {@link java.sql.Types} code with which its driver binds a null to a column of any type
 * @param quartzDelegate the class that speaks its SQL for Quartz; absent if only one process can have it open
 */
public record Capabilities(
        int fractionDigits, boolean keepsNonFinite, int nullBinding, Optional<String> quartzDelegate) {
    /** Says whether other processes may be working in the same warehouse. */
    public boolean isShared() {
        return quartzDelegate.isPresent();
    }
}
