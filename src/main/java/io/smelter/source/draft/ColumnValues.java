package io.smelter.source.draft;

import io.smelter.source.*;
import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.convert.ColumnConversion;
import io.smelter.source.convert.Conversion;
import io.smelter.source.convert.ParseSql;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Map;

/** The distinct values of a text column. Types are tried on them with the same conversion that a load uses. */
final class ColumnValues {

    /** The column that holds each value's trimmed text, for use in conditions. */
    static final String VALUE = Trace.PREFIX + "trimmed";

    private final Workspace workspace;
    private final Column column;
    private final Map<String, TextShape> shapes;
    private final Query values;

    private ColumnValues(Workspace workspace, Column column, Map<String, TextShape> shapes, Query values) {
        this.workspace = workspace;
        this.column = column;
        this.shapes = shapes;
        this.values = values;
    }

    static ColumnValues of(StagedRows staged, Column column) {
        Query distinct = staged.rows(column.quoted() + ", " + Trace.LINE)
                .select(
                        "%s, %s as %s, min(%s) as %4$s"
                                .formatted(column.quoted(), ParseSql.trimmed(column.quoted()), VALUE, Trace.LINE),
                        "group by " + column.quoted());
        return new ColumnValues(
                staged.workspace(),
                column,
                staged.shapes(),
                Query.allOf(staged.workspace().materialise(distinct)));
    }

    String name() {
        return column.name();
    }

    boolean mayBeEuropean() {
        return shape().mayBeEuropean();
    }

    TextShape shape() {
        return shapes.getOrDefault(name(), TextShape.ANY);
    }

    ColumnValues where(String condition) {
        return new ColumnValues(workspace, column, shapes, values.select("*", "where " + condition));
    }

    /** Gives the values in which the regular expression is found. */
    ColumnValues matching(String regex) {
        return where(has(regex));
    }

    ColumnValues notMatching(String regex) {
        return where("not " + has(regex));
    }

    private String has(String regex) {
        return "regexp_matches(" + VALUE + ", " + session().dialect().text(regex) + ")";
    }

    long count() {
        return session().count(values);
    }

    boolean any() {
        return session().exists(values);
    }

    long firstLine() {
        return number("min(" + Trace.LINE + ")");
    }

    long number(String aggregate) {
        return session().number(values.select("coalesce(" + aggregate + ", 0)").sql());
    }

    /** Gives the values untrimmed, as the file has them. */
    List<String> texts() {
        return session().query(values.select(column.quoted(), "order by 1").sql(), row -> row.getString(1));
    }

    /**
     * Converts the values as the draft would load them.
     *
     * @throws Failure if their format is ambiguous
     */
    TypeAttempt as(DraftColumn draft) {
        Dialect dialect = session().dialect();
        Batch plain =
                Batch.of(new Relation(session(), values, List.of(column, dialect.column(Trace.LINE, SqlType.BIGINT))));
        ColumnConversion conversion = new ColumnConversion(
                column, dialect.column(name(), draft.type()), ColumnConversion.Need.OPTIONAL, draft.rule());
        Batch typed = Conversion.apply(
                workspace,
                new Batch(plain.rows(), plain.traced(), plain.size(), shapes),
                List.of(conversion),
                name -> true);
        return TypeAttempt.of(session(), typed, draft);
    }

    private Session session() {
        return workspace.intake();
    }
}
