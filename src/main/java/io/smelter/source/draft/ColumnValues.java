package io.smelter.source.draft;

import io.smelter.source.*;
import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.convert.ColumnConversion;
import io.smelter.source.convert.Conversion;
import io.smelter.source.convert.Parsing;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Map;

/** The distinct values of a text column, on which types are tried by the same conversion that will load them. */
final class ColumnValues {

    /** What a value is called in conditions: its text without the spaces around it. */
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

    static ColumnValues of(Survey survey, Column column) {
        Query distinct = survey.rows(column.quoted() + ", " + Trace.LINE)
                .select(
                        "%s, %s as %s, min(%s) as %4$s"
                                .formatted(column.quoted(), Parsing.trimmed(column.quoted()), VALUE, Trace.LINE),
                        "group by " + column.quoted());
        return new ColumnValues(
                survey.workspace(),
                column,
                survey.shapes(),
                Query.allOf(survey.workspace().materialise(distinct)));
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

    /** Those in which the regular expression is found. */
    ColumnValues matching(String regex) {
        return where(has(regex));
    }

    ColumnValues lacking(String regex) {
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

    /** As the file has them. */
    List<String> spellings() {
        return session().query(values.select(column.quoted(), "order by 1").sql(), row -> row.getString(1));
    }

    /**
     * The values as the draft would load them.
     *
     * @throws Failure if they can be read in two ways
     */
    Trial as(DraftColumn draft) {
        Dialect dialect = session().dialect();
        Batch plain =
                Batch.of(new Relation(session(), values, List.of(column, dialect.column(Trace.LINE, SqlType.BIGINT))));
        ColumnConversion wanted = new ColumnConversion(
                column, dialect.column(name(), draft.type()), ColumnConversion.Need.OPTIONAL, draft.rule());
        Batch typed = Conversion.apply(
                workspace,
                new Batch(plain.rows(), plain.traced(), plain.size(), shapes),
                List.of(wanted),
                name -> true);
        return Trial.of(session(), typed, draft);
    }

    private Session session() {
        return workspace.intake();
    }
}
