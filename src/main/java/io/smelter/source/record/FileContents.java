package io.smelter.source.record;

import io.smelter.source.input.DataFile;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The items of a file, which can be opened and read any number of times. */
public record FileContents<T>(DataFile file, Opener<T> opener) {
    @FunctionalInterface
    public interface Opener<T> {
        ItemReader<T> open() throws IOException;
    }

    public <R> FileContents<R> map(Function<T, R> mapper) {
        return new FileContents<>(file, () -> opener.open().map(mapper));
    }

    public <R> FileContents<R> flatMap(Function<T, Stream<R>> parts) {
        return new FileContents<>(file, () -> opener.open().flatMap(parts));
    }

    public void forEach(Session cancellable, Consumer<T> action) {
        try (ItemReader<T> items = opener.open()) {
            for (T item; (item = items.next()) != null; ) {
                cancellable.requireNotCancelled();
                action.accept(item);
            }
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    public List<T> first(int limit) {
        List<T> first = new ArrayList<>();
        try (ItemReader<T> items = opener.open()) {
            for (T item; first.size() < limit && (item = items.next()) != null; ) {
                first.add(item);
            }
        } catch (IOException e) {
            throw file.unreadable(e);
        }
        return first;
    }
}
