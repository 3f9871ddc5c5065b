package io.smelter.project.read;

import io.smelter.project.Durations;
import io.smelter.project.Extract;
import io.smelter.project.Source;
import io.smelter.project.Write;
import io.smelter.project.yaml.Setting;
import java.math.BigDecimal;

/** Reads {@code extract:}. */
final class ExtractReader {

    private ExtractReader() {}

    static Extract read(Setting extract, Source source, Write write) {
        if (!extract.isPresent()) {
            boolean appendsFiles = source instanceof Source.File && write instanceof Write.Append;
            return appendsFiles ? new Extract.NewFiles() : new Extract.Everything();
        }
        if (!extract.isMap()) {
            return switch (extract.oneOf("new_files", "change_tracking").orElse("")) {
                case "new_files" -> new Extract.NewFiles();
                case "change_tracking" -> new Extract.ChangeTracking();
                default -> new Extract.Everything();
            };
        }
        extract.allowing("cursor", "lookback", "reconcile", "cdc");
        if (extract.get("cdc").isPresent()) {
            if (extract.entries().size() > 1) {
                extract.problem("'cdc' needs no cursor, lookback or reconcile. Remove the other keys.");
            }
            return new Extract.Cdc(extract.get("cdc").text().orElse(""));
        }
        return new Extract.Cursor(
                extract.get("cursor").required("modified_at").text().orElse(""),
                extract.get("lookback").as(ExtractReader::lookback).orElse(null),
                reconcile(extract.get("reconcile"), write));
    }

    private static Extract.Reconcile reconcile(Setting reconcile, Write write) {
        if (!reconcile.isMap()) {
            return new Extract.Reconcile(reconcile.oneOf("never").isEmpty(), null, null, false);
        }
        boolean deletes =
                reconcile.allowing("every", "from", "deletes").get("deletes").flag(false);
        if (deletes && !(write instanceof Write.Merge && write.missing() == Write.Missing.DELETE)) {
            reconcile
                    .get("deletes")
                    .problem(
                            "Reconciling deletes only in a merge with missing: delete. Add that, or remove 'deletes'.");
        }
        return new Extract.Reconcile(
                true,
                reconcile.get("every").as(Durations::positive).orElse(null),
                reconcile.get("from").text().orElse(null),
                deletes);
    }

    private static Extract.Lookback lookback(String text) {
        return text.matches("\\d{1,18}(\\.\\d{1,9})?")
                ? new Extract.Lookback.Amount(new BigDecimal(text))
                : new Extract.Lookback.Time(Durations.parse(text));
    }
}
