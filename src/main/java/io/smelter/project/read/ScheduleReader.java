package io.smelter.project.read;

import io.smelter.project.Schedule;
import io.smelter.project.Timing;
import io.smelter.project.yaml.Setting;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads an entry of {@code schedules:}. */
final class ScheduleReader {
    private ScheduleReader() {}

    static Optional<Schedule> read(Setting entry) {
        entry.allowing(
                "cron",
                "every",
                "timezone",
                "select",
                "upstream",
                "downstream",
                "params",
                "full_refresh",
                "reconcile",
                "only_changed");
        if (!entry.key().matches("[\\p{L}\\d_-]{1,100}")) {
            entry.problem("A schedule's name is up to 100 letters, digits, _ and -. Rename '" + entry.key() + "'.");
        }
        if (entry.get("select").isPresent() && entry.get("select").items().isEmpty()) {
            entry.get("select").problem("'select' is empty. Name what to load, or leave it out to load everything.");
        }
        Map<String, String> params = new TreeMap<>();
        entry.get("params")
                .entries()
                .forEach(param -> param.required("today").text().ifPresent(value -> params.put(param.key(), value)));
        return timing(entry)
                .map(timing -> new Schedule(
                        entry.key(),
                        entry.place(),
                        timing,
                        entry.get("select").texts(),
                        entry.get("upstream").flag(false),
                        entry.get("downstream").flag(false),
                        params,
                        entry.get("full_refresh").flag(false),
                        entry.get("reconcile").flag(false),
                        entry.get("only_changed").flag(false)));
    }

    private static Optional<Timing> timing(Setting entry) {
        ZoneId zone = entry.get("timezone").as(ScheduleReader::zone).orElse(ZoneId.of("UTC"));
        if (entry.get("cron").isPresent() == entry.get("every").isPresent()) {
            entry.problem("A schedule has either cron: \"0 2 * * *\" or every: 15m.");
            return Optional.empty();
        }
        return entry.get("cron")
                .<Timing>as(text -> Timing.Cron.parse(text, zone))
                .or(() -> entry.get("every").as(text -> Timing.Every.parse(text, zone)));
    }

    /** Accepts only regions, because an offset or an abbreviation such as EST would not follow daylight saving time. */
    private static ZoneId zone(String text) {
        List<String> regions = ZoneId.getAvailableZoneIds().stream()
                .filter(id -> id.contains("/") || id.equals("UTC"))
                .toList();
        return regions.stream()
                .filter(text::equalsIgnoreCase)
                .map(ZoneId::of)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "Unknown time zone '" + text + "'. Write UTC, or a region such as Europe/Berlin."));
    }
}
