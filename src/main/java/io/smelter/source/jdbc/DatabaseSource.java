package io.smelter.source.jdbc;

import io.smelter.project.Extract;
import io.smelter.project.Source;
import io.smelter.source.Extraction;
import io.smelter.source.PlacedFailure;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.Untried;
import io.smelter.source.Workspace;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Failure;
import java.util.Map;
import java.util.Optional;

/** Reads a table or a query of another database. */
public final class DatabaseSource {
    private DatabaseSource() {}

    public static Extraction read(
            Source.Database source, ReadRequest request, Map<String, TypedValue> params, Workspace workspace) {
        Remote remote = null;
        try {
            remote = new Remote(source.connection(), workspace.load());
            if (request.range() instanceof Range.None && isProcedure(source)) {
                throw new Untried("calls a procedure, which cannot be tried without running it");
            }
            Extraction extraction = read(new Visit(source, request, remote, workspace), params);
            if (extraction.probe().isPresent()) {
                // The connection is now the probe's to close.
                remote = null;
            }
            return extraction;
        } catch (Failure e) {
            throw PlacedFailure.at(source.sql().place(), e);
        } finally {
            Optional.ofNullable(remote).ifPresent(Remote::close);
        }
    }

    private static Extraction read(Visit visit, Map<String, TypedValue> params) {
        Extract extract = visit.request().table().extract();
        if (extract instanceof Extract.Cdc cdc) {
            return new ChangeDataCapture(visit, cdc.captureInstance()).read();
        } else if (extract instanceof Extract.ChangeTracking) {
            return new ChangeTracking(visit).read();
        } else if (extract instanceof Extract.Cursor cursor) {
            return new CursorRead(visit, cursor, params).read();
        }
        BoundSql all = BoundSql.of(visit.source(), params, Optional.empty());
        return Extraction.of(visit.receive(visit.select(all.query(), all.params())), visit.range());
    }

    static boolean isProcedure(Source.Database source) {
        return source.isQuery() && !source.sql().text().isQuery();
    }
}
