package io.smelter.project;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.smelter.project.BodyTemplate.Syntax;
import io.smelter.project.BodyTemplate.Value;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.jsoup.parser.Parser;
import org.junit.jupiter.api.Test;

class BodyTemplateTest {
    private static final List<String> PARTS =
            List.of("\"", "'", "\\", "{v}", "$1", "&", "=", "<", "]]>", " ", "+", "%", "é", "😀", "1", "null");

    private static String fill(Syntax syntax, String text, String value) {
        return new BodyTemplate(syntax, text, Set.of("v")).fill(any -> Optional.of(new Value(value, false)));
    }

    @Test
    void anyValueIsParsedBackAsItWas() throws IOException {
        Random random = new Random(17);
        ObjectMapper mapper = new ObjectMapper();
        for (int round = 0; round < 500; round++) {
            String value = random.ints(random.nextInt(6), 0, PARTS.size())
                    .mapToObj(PARTS::get)
                    .collect(joining());
            JsonNode json = mapper.readTree(fill(Syntax.JSON, "[\"\\\"{v}\\\\\", {v}, \"{v}\"]", value));
            assertThat(json).map(JsonNode::textValue).containsExactly('"' + value + '\\', value, value);
            assertThat(fill(Syntax.FORM, "a={v}&b=1", value).split("[&=]", -1))
                    .extracting(part -> URLDecoder.decode(part, StandardCharsets.UTF_8))
                    .containsExactly("a", value, "b", "1");
            Element xml = Jsoup.parse(fill(Syntax.XML, "<a b='{v}'>{v}</a>", value), Parser.xmlParser())
                    .child(0);
            assertThat(List.of(xml.attr("b"), xml.wholeText())).containsOnly(value);
        }
    }
}
