package io.smelter.source;

import static io.smelter.sql.Names.fold;

import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.source.csv.CsvSource;
import io.smelter.source.csv.DataFile;
import io.smelter.sql.Names;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads a table's source into a batch whose values are still as the source has them. */
public record Sources(Path dataFolder, SqlBinder binder) {

    /**
     * Reads the source.
     *
     * @param loadedBefore the columns of the table's last load, which help to find a file's header
     */
    public Batch read(Table table, List<String> loadedBefore, Workspace workspace) {
        Batch batch;
        if (table.source() instanceof Source.File file) {
            batch = new CsvSource(file, table.rules(), loadedBefore, workspace).read(matching(file));
        } else {
            UserSql sql = ((Source.Model) table.source()).sql();
            Session session = workspace.load();
            batch = Batch.of(new Relation(session, binder.query(sql), binder.describe(session, sql)));
        }
        requireUsableNames(Column.names(batch.columns()));
        return batch;
    }

    private static void requireUsableNames(List<String> names) {
        Set<String> seen = new HashSet<>();
        for (String name : names) {
            if (!seen.add(fold(name))) {
                throw new Failure("Two columns are called '" + name + "'. Rename one.");
            }
            if (fold(name).startsWith(Trace.PREFIX) || name.length() > Names.MAX_LENGTH) {
                throw new Failure("A column's name has at most 128 characters, and does not start with " + Trace.PREFIX
                        + ". Rename '" + name + "'.");
            }
        }
    }

    private List<DataFile> matching(Source.File source) {
        try {
            return DataFile.matching(dataFolder, source.glob());
        } catch (Failure e) {
            throw SqlBinder.at(source.place(), e);
        }
    }
}
