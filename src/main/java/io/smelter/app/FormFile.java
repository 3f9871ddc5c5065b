package io.smelter.app;

import io.smelter.error.RequestException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.fileupload2.core.MultipartInput;
import org.apache.commons.fileupload2.core.ParameterParser;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** Streams the one file of a {@code multipart/form-data} body. Quarkus's parser would store it outside the spool. */
final class FormFile extends ProxyInputStream {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int MAX_HEADER_BYTES = 8192;
    private static final Pattern FILE_NAME = Pattern.compile("(?i)filename=\"([^\"]*)\"");
    private static final Pattern CONTENT_TYPE = Pattern.compile("(?im)^content-type:(.*)$");

    private final MultipartInput form;
    private final String headers;
    private boolean ended;

    private FormFile(MultipartInput form, String headers) {
        super(form.newInputStream());
        this.form = form;
        this.headers = headers;
    }

    /** Opens the file, if the body is a form. Reading stops a little past {@code maxBytes}, whatever the form holds. */
    static Optional<FormFile> of(String contentType, InputStream body, long maxBytes) throws IOException {
        ParameterParser parser = new ParameterParser();
        parser.setLowerCaseNames(true);
        Map<String, String> type = parser.parse(contentType, ';');
        String boundary = type.get("boundary");
        if (!type.containsKey("multipart/form-data") || boundary == null) {
            return Optional.empty();
        }
        MultipartInput form = MultipartInput.builder()
                .setBoundary(boundary.getBytes(StandardCharsets.ISO_8859_1))
                .setMaxPartHeaderSize(MAX_HEADER_BYTES)
                .setInputStream(BoundedInputStream.builder()
                        .setInputStream(body)
                        .setMaxCount(maxBytes + 2 * BUFFER_BYTES)
                        .get())
                .setBufferSize(BUFFER_BYTES)
                .get();
        if (!form.skipPreamble()) {
            throw notOneFile();
        }
        return Optional.of(new FormFile(form, form.readHeaders()));
    }

    Optional<String> fileName() {
        return header(FILE_NAME);
    }

    Optional<String> contentType() {
        return header(CONTENT_TYPE);
    }

    private Optional<String> header(Pattern field) {
        return field.matcher(headers).results().map(match -> match.group(1)).findFirst();
    }

    /** Refuses a second part, whose rows would otherwise be dropped unnoticed. */
    @Override
    protected void afterRead(int count) throws IOException {
        if (count < 0 && !ended) {
            ended = true;
            if (form.readBoundary()) {
                throw notOneFile();
            }
        }
    }

    private static RequestException notOneFile() {
        return RequestException.invalid(
                "A form must hold one file and nothing else, as with curl -F file=@orders.csv.");
    }
}
