package io.smelter.load.change;

import static java.util.Objects.requireNonNull;

import io.smelter.control.state.LoadedFile;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Stamp;
import io.smelter.load.table.Target;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.List;
import java.util.Map;

/** Gives the rows of renamed files their new paths, so that a later change of such a file finds them. */
public record RenamedFiles(Workspace workspace, Target target, ColumnMapping mapping, Stamp stamp) {

    /**
     * Updates the paths, and says whether any row changed. It must run before the batch is written, because the batch
     * may bring another file under a former name.
     */
    public boolean updatePaths(List<LoadedFile> files) {
        List<Object[]> renames = files.stream()
                .filter(file -> file.formerName() != null)
                .map(file -> new Object[] {requireNonNull(file.formerName()), file.name()})
                .toList();
        if (renames.isEmpty() || target.startsEmpty()) {
            return false;
        }
        Dialect dialect = target.dialect();
        Query names = workspace.receive(
                List.of(dialect.column("former_name", SqlType.TEXT), dialect.column("new_name", SqlType.TEXT)),
                renames);
        long changed = 0;
        for (Column column : pathColumns()) {
            changed += workspace
                    .load()
                    .execute(stamp.update(
                            target,
                            Map.of(column.name(), "t.new_name"),
                            names.from(),
                            dialect.equal("d." + column.quoted(), "t.former_name", SqlType.TEXT)));
        }
        return changed > 0;
    }

    private List<Column> pathColumns() {
        return mapping.conversions().stream()
                .filter(wanted -> wanted.from().name().equals(Trace.FILE) && !wanted.isRewritten())
                .flatMap(wanted ->
                        Column.find(mapping.writtenColumns(), wanted.to().name()).stream())
                .toList();
    }
}
