package io.smelter.load.writer;

import io.smelter.warehouse.Column;
import java.util.List;
import java.util.Optional;

/** Defines a model as a view. */
final class ViewWriter implements TableWriter {
    @Override
    public Optional<LoadResult> write(TableContext table, WriteRequest request) {
        List<Column> columns = table.target().defineView(table.run().binder());
        return Optional.of(LoadResult.withoutRows(Column.names(columns), request.inputsChanged()));
    }

    @Override
    public void compile(TableContext table) {
        table.target().defineView(table.run().binder());
    }
}
