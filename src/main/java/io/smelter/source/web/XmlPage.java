package io.smelter.source.web;

import static java.util.stream.Collectors.joining;

import io.smelter.project.BodyTemplate.Value;
import io.smelter.project.JsonPath;
import io.smelter.source.input.DataFile;
import io.smelter.source.xml.XmlSyntax;
import io.smelter.sql.Hashes;
import io.smelter.warehouse.Session;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The body of a page of XML. */
record XmlPage(DataFile file, XmlSyntax syntax, Session cancellable) implements PageBody {

    @Override
    public Optional<Records> records(Consumer<String> hashes) {
        MessageDigest ofPage = Hashes.digest();
        AtomicLong count = new AtomicLong();
        syntax.records(file).forEach(cancellable, record -> {
            String hash = Hashes.of(record.tree().toString());
            ofPage.update(hash.getBytes(StandardCharsets.US_ASCII));
            hashes.accept(hash);
            count.incrementAndGet();
        });
        return Optional.of(new Records(count.get(), Hashes.hex(ofPage), false));
    }

    @Override
    public Optional<Value> at(JsonPath path) {
        return syntax.outside(file, path).map(text -> new Value(text, false));
    }

    @Override
    public Optional<Value> inLastRecord(JsonPath path, Session session) {
        return PageBody.inLastRecord(syntax, file, path, session);
    }

    @Override
    public Map<String, String> envelope() {
        Map<String, String> values = new LinkedHashMap<>();
        syntax.forEachOutside(file, (place, text) -> {
            String path = place.stream()
                    .skip(place.size() > 1 ? 1 : 0)
                    .map(syntax::plainName)
                    .collect(joining("."));
            if (values.size() < MAX_ENVELOPE_VALUES
                    && text.length() < MAX_ENVELOPE_TEXT
                    && (path.equals(NEXT_LINK) || PageSigns.matters(path))) {
                values.putIfAbsent(path, text);
            }
        });
        return values;
    }
}
