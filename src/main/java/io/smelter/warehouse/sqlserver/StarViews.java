package io.smelter.warehouse.sqlserver;

import io.smelter.error.Message;
import io.smelter.sql.Engine;
import io.smelter.sql.Mention;
import io.smelter.sql.SqlText;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Refreshes the views and inline functions that select {@code *} from a table whose columns have changed. The server
 * keeps their column names by position, so they would otherwise show one column's values under another's name.
 *
 * <p>They are found by their text, which {@code db_ddladmin} can read. The server's lists of dependencies need more
 * permissions, and leave rows out without an error when those are missing. A refreshed view may have new columns itself,
 * so its own readers follow. A view with no {@code *} finds its columns by name, and is left alone.
 */
final class StarViews {
    /** Opens the comment by which a view that Smelter defines is known. */
    static final String OWN_VIEW = "/* columns ";

    /** The server allows views to nest this deep. */
    private static final int MAX_DEPTH = 32;

    private record Reader(TableName name, boolean isView, SqlText text, List<TableName> reads) {}

    private record Synonym(TableName name, List<TableName> of) {}

    private final Session session;
    private final List<Reader> readers;
    private final List<Synonym> synonyms;

    StarViews(Session session) {
        this.session = session;
        // With locks, these scans would wait for every load that is creating a table or a view.
        this.readers = session
                .query(
                        "select schema_name(o.schema_id), o.name, o.type, m.definition from sys.sql_modules m with (nolock)"
                                + " join sys.objects o with (nolock) on o.object_id = m.object_id"
                                + " where o.type in ('V', 'IF') and m.definition like '%*%'",
                        row -> reader(
                                new TableName(row.getString(1), row.getString(2)),
                                row.getString(3).strip().equals("V"),
                                row.getString(4)))
                .stream()
                .filter(reader -> selectsStar(reader.text()))
                .toList();
        this.synonyms = readers.isEmpty()
                ? List.of()
                : session.query(
                        "select schema_name(schema_id), name, base_object_name from sys.synonyms with (nolock)",
                        row -> new Synonym(
                                new TableName(row.getString(1), row.getString(2)),
                                sourcesOf(
                                        new SqlText("select 1 from " + row.getString(3), Engine.SQLSERVER),
                                        row.getString(1))));
    }

    private static Reader reader(TableName name, boolean isView, String definition) {
        SqlText text = new SqlText(definition, Engine.SQLSERVER);
        return new Reader(name, isView, text, sourcesOf(text, name.schema()));
    }

    /** A name without a schema may mean a table of the reader's own schema, or of the default one. */
    private static List<TableName> sourcesOf(SqlText text, String ownSchema) {
        return text.mentions().stream()
                .map(Mention::name)
                .flatMap(name -> name.schema().equals("dbo")
                        ? Stream.of(name, new TableName(ownSchema, name.table()))
                        : Stream.of(name))
                .toList();
    }

    private static boolean selectsStar(SqlText text) {
        return IntStream.range(0, text.tokens().size()).anyMatch(i -> text.is(i, "*") && text.is(i + 1, ",", "from"));
    }

    /** Refreshes the readers of a table or view, which has lost the columns {@code removed}. */
    void refreshReadersOf(TableName changed, List<String> removed) {
        // A reader that is reached twice moves to the end, so each comes after all that it reads.
        Set<Reader> inOrder = new LinkedHashSet<>();
        List<TableName> level = List.of(changed);
        for (int depth = 0; depth < MAX_DEPTH && !level.isEmpty(); depth++) {
            List<Reader> next = readersOf(level).stream()
                    .filter(reader -> !reader.name().equals(changed))
                    .toList();
            next.forEach(inOrder::remove);
            inOrder.addAll(next);
            level = next.stream().map(Reader::name).toList();
        }
        Set<Reader> disabled = new HashSet<>();
        for (Reader reader : inOrder) {
            if (readersOf(disabled.stream().map(Reader::name).toList()).contains(reader)) {
                // It fails when it is read, and is refreshed when the view that it reads is defined again.
                disabled.add(reader);
            } else if (reader.text().text().contains(OWN_VIEW)
                    && removed.stream().anyMatch(reader.text()::names)) {
                disable(reader.name());
                disabled.add(reader);
            } else {
                refresh(reader, changed);
            }
        }
    }

    private List<Reader> readersOf(List<TableName> tables) {
        Set<TableName> names = new HashSet<>(tables);
        synonyms.stream()
                .filter(synonym -> synonym.of().stream().anyMatch(tables::contains))
                .forEach(synonym -> names.add(synonym.name()));
        return readers.stream()
                .filter(reader ->
                        reader.reads().stream().anyMatch(read -> names.contains(read) && !read.equals(reader.name())))
                .toList();
    }

    /** Makes one of Smelter's views fail when it is read. Its own step, which comes after this load, defines it anew. */
    private void disable(TableName view) {
        session.execute("alter view %s as select cast(%s as int) as outdated"
                .formatted(
                        view.quoted(),
                        session.dialect().text("A table that " + view + " reads has changed, so load the view again")));
    }

    private void refresh(Reader reader, TableName changed) {
        try {
            session.execute((reader.isView() ? "exec sp_refreshview " : "exec sp_refreshsqlmodule ")
                    + session.dialect().text(reader.name().quoted()));
        } catch (SqlFailure e) {
            throw SqlServerErrors.explained(
                    e,
                    Message.of(
                            "{} selects * from {}, and cannot be refreshed for its new columns. Change or drop it, and load again.",
                            reader.name(),
                            changed));
        }
    }
}
