package io.smelter.source.record;

import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the items of an open file, one at a time. */
public interface ItemReader<T> extends Closeable {

    /** Gives the next item, or null after the last. */
    @Nullable
    T next() throws IOException;

    static <T> ItemReader<T> of(Iterator<T> items, Closeable file) {
        return new ItemReader<>() {
            @Override
            public @Nullable T next() {
                return items.hasNext() ? items.next() : null;
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }

    default <R> ItemReader<R> map(Function<T, R> mapper) {
        ItemReader<T> source = this;
        return new ItemReader<>() {
            @Override
            public @Nullable R next() throws IOException {
                T item = source.next();
                return item == null ? null : mapper.apply(item);
            }

            @Override
            public void close() throws IOException {
                source.close();
            }
        };
    }

    default <R> ItemReader<R> flatMap(Function<T, Stream<R>> parts) {
        ItemReader<T> source = this;
        return new ItemReader<>() {
            private Iterator<R> rest = Collections.emptyIterator();

            @Override
            public @Nullable R next() throws IOException {
                for (T whole; !rest.hasNext() && (whole = source.next()) != null; ) {
                    rest = parts.apply(whole).iterator();
                }
                return rest.hasNext() ? rest.next() : null;
            }

            @Override
            public void close() throws IOException {
                source.close();
            }
        };
    }
}
