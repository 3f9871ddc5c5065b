package io.smelter.source.jdbc;

import io.smelter.error.Failure;
import io.smelter.error.PlacedFailure;
import io.smelter.project.Extract;
import io.smelter.project.Source;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.SourceConnector;
import io.smelter.source.Untried;
import io.smelter.source.Workspace;
import io.smelter.sql.TypedValue;
import java.util.Map;
import java.util.Optional;

/** Reads a table or a query of another database. */
public record DatabaseSource(Source.Database source, Map<String, TypedValue> params) implements SourceConnector {
    @Override
    public Extraction read(ReadRequest request, Workspace workspace) {
        SourceConnection remote = null;
        try {
            remote = new SourceConnection(source.connection(), workspace.load());
            if (request.range() instanceof Range.None && source.isProcedure()) {
                throw new Untried("calls a procedure, which cannot be tried without running it");
            }
            Extraction extraction = read(new JdbcReadContext(source, request, remote, workspace));
            if (extraction.probe().isPresent()) {
                // The connection is now the probe's to close.
                remote = null;
            }
            return extraction;
        } catch (Failure e) {
            throw PlacedFailure.at(source.sql().place(), e);
        } finally {
            Optional.ofNullable(remote).ifPresent(SourceConnection::close);
        }
    }

    private Extraction read(JdbcReadContext readContext) {
        Extract extract = readContext.request().table().extract();
        if (extract instanceof Extract.Cdc cdc) {
            return new ChangeDataCapture(readContext, cdc.captureInstance()).read();
        } else if (extract instanceof Extract.ChangeTracking) {
            return new ChangeTracking(readContext).read();
        } else if (extract instanceof Extract.Cursor cursor) {
            return new CursorRead(readContext, cursor, params).read();
        }
        BoundSql all = BoundSql.of(readContext.source(), params, Optional.empty());
        return Extraction.of(readContext.receive(readContext.select(all.query(), all.params())), readContext.range());
    }
}
