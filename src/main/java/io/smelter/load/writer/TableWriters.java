package io.smelter.load.writer;

import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.project.WriteTrait;

/** The one place that knows which writer serves which write mode. */
public final class TableWriters {
    private TableWriters() {}

    public static TableWriter of(Table table) {
        if (table.write() instanceof Write.Script script) {
            return new ScriptWriter(script);
        } else if (table.write() instanceof Write.View) {
            return new ViewWriter();
        }
        boolean byKey = table.has(WriteTrait.UPDATES_BY_KEY)
                || (table.has(WriteTrait.INSERTS_ONLY) && !table.isKeylessAppend());
        return new RowWriter(byKey ? RowLoad::merge : RowLoad::clearAndInsert);
    }
}
