package io.smelter.load.check;

import static io.smelter.error.Message.data;
import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.control.history.FailedCheck;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.error.PlacedFailure;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.StepReport;
import io.smelter.project.Check;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.source.SqlBinder;
import io.smelter.sql.Json;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a table's checks on what the transaction has written. Each check is a query for the rows that violate it. */
public record Checks(Session session, SqlBinder binder, Table table, Instant now) {
    private static final int SAMPLES = 5;
    private static final int MAX_SAMPLE_LENGTH = 290;

    public static Checks of(Session session, LoadContext context, Table table) {
        return new Checks(session, context.binder(), table, context.clock().instant());
    }

    /** Runs every check before it fails, so that one run shows everything that is wrong. */
    public void run(StepReport report) {
        run(table.safeguards().checks(), report);
    }

    /** Runs, for a skipped table, the checks that can fail although nothing in the project has changed. */
    public void rerun(StepReport report) {
        run(checksThatCanFailByThemselves(), report);
    }

    private List<Check> checksThatCanFailByThemselves() {
        return table.safeguards().checks().stream()
                .filter(binder.project().analysis()::canFailByItself)
                .toList();
    }

    private void run(List<Check> checks, StepReport report) {
        List<Failure> failures = new ArrayList<>();
        for (Check check : checks) {
            evaluate(check).ifPresent(failed -> {
                report.failed(failed);
                Failure failure = new PlacedFailure(
                        check.place(),
                        ErrorCode.CHECK_FAILED,
                        "The check '{}' failed{}.",
                        safe(check.rule()),
                        describe(check, failed));
                if (check.severity() == Check.Severity.WARN) {
                    report.warn(failure.message());
                } else {
                    failures.add(failure);
                }
            });
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    /** Has the engine try each check, on tables that may be empty. */
    public void compile() {
        for (Check check : table.safeguards().checks()) {
            atPlaceOf(
                    check,
                    () -> check.rule() instanceof Check.NoRows own
                            ? evaluateUserQuery(check, own)
                            : session.catalog().describe(violations(check.rule())));
        }
    }

    /** Runs the user's query as it is written. As a subquery, T-SQL would refuse its unnamed or duplicate columns. */
    private Optional<FailedCheck> evaluateUserQuery(Check check, Check.NoRows own) {
        try (Rows rows = session.stream(binder.query(own.query()).sql())) {
            List<Map<String, @Nullable Object>> samples = rows.toMaps(SAMPLES);
            long count = samples.size();
            while (count >= SAMPLES && rows.next() != null) {
                count++;
            }
            return count == 0 ? Optional.empty() : Optional.of(failed(check, count, samples));
        }
    }

    private static FailedCheck failed(Check check, long count, List<Map<String, @Nullable Object>> samples) {
        samples.forEach(sample -> sample.keySet().removeIf(StampColumns::include));
        return new FailedCheck(check.rule().toString(), fold(check.severity().name()), count, samples);
    }

    private Optional<FailedCheck> evaluate(Check check) {
        return atPlaceOf(check, () -> {
            if (check.rule() instanceof Check.NoRows own) {
                return evaluateUserQuery(check, own);
            }
            Query violations = violations(check.rule());
            long count = session.count(violations);
            if (count == 0) {
                return Optional.empty();
            }
            try (Rows rows = session.stream(violations
                    .around(session.dialect().first(SAMPLES, "*", violations.from()))
                    .sql())) {
                return Optional.of(failed(check, count, rows.toMaps(SAMPLES)));
            }
        });
    }

    private static <T> T atPlaceOf(Check check, Supplier<T> work) {
        try {
            return work.get();
        } catch (Failure e) {
            throw PlacedFailure.at(check.place(), e);
        }
    }

    private Query violations(Check.Rule rule) {
        return new CheckQueries(session, binder, table, now).of(rule);
    }

    /** Completes the sentence that starts "The check failed". */
    private static Message describe(Check check, FailedCheck failed) {
        if (check.rule() instanceof Check.RowCount) {
            return Message.of(
                    ": the table has {} rows", safe(failed.samples().get(0).get("row_count")));
        }
        if (check.rule() instanceof Check.Fresh) {
            Object latest = failed.samples().get(0).get("latest");
            return latest == null
                    ? Message.of(": there is no value")
                    : Message.of(": the latest value is {}, and times count as UTC", data(latest));
        }
        String noun = (check.rule() instanceof Check.Unique ? "value" : "row") + (failed.rows() == 1 ? "" : "s");
        Message count = Message.of(" on {} {}", failed.rows(), safe(noun));
        if (failed.samples().isEmpty()) {
            return count;
        }
        String sample = Json.write(failed.samples().get(0));
        return Message.of(
                "{}, such as {}",
                count,
                sample.length() > MAX_SAMPLE_LENGTH ? sample.substring(0, MAX_SAMPLE_LENGTH) + ".." : sample);
    }
}
