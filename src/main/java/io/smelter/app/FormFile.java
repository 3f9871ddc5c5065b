package io.smelter.app;

import io.smelter.error.RequestException;
import io.smelter.project.Format;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one file of a {@code multipart/form-data} body, as it streams by. Quarkus's parser would store it outside the spool. */
final class FormFile extends InputStream {
    private static final int CHUNK = 1 << 16;
    private static final int LONGEST_HEAD = 8192;
    private static final Pattern BOUNDARY =
            Pattern.compile("(?i)^multipart/form-data\\s*;.*boundary=\"?([^\";]{1,70})");
    private static final Pattern FILE_NAME = Pattern.compile("(?i)filename=\"([^\"]*)\"");
    private static final Pattern CONTENT_TYPE = Pattern.compile("(?im)^content-type:(.*)$");

    private final InputStream form;
    private final String delimiter;
    private final String head;
    private boolean ended;

    private FormFile(InputStream body, String boundary) throws IOException {
        this.form = new BufferedInputStream(body, 2 * CHUNK);
        this.delimiter = "\r\n--" + boundary;
        String start = peek(LONGEST_HEAD);
        int end = start.indexOf("\r\n\r\n");
        if (end < 0 || !start.stripLeading().startsWith("--" + boundary)) {
            throw notOneFile();
        }
        this.head = start.substring(0, end);
        form.skipNBytes(end + 4L);
    }

    /** Nothing, if the body is not a form. */
    static Optional<FormFile> of(String contentType, InputStream body) throws IOException {
        Matcher boundary = BOUNDARY.matcher(contentType);
        return boundary.find() ? Optional.of(new FormFile(body, boundary.group(1))) : Optional.empty();
    }

    Optional<Format> format() {
        return inHead(FILE_NAME)
                .flatMap(Format::ofFileName)
                .or(() -> inHead(CONTENT_TYPE).flatMap(Format::ofMediaType));
    }

    private Optional<String> inHead(Pattern field) {
        return field.matcher(head).results().map(match -> match.group(1)).findFirst();
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (ended) {
            return -1;
        }
        int wanted = Math.min(length, CHUNK);
        String ahead = peek(wanted + delimiter.length() + 2);
        int end = ahead.indexOf(delimiter);
        if (end == 0) {
            if (!ahead.startsWith(delimiter + "--")) {
                throw notOneFile();
            }
            ended = true;
            return -1;
        }
        if (end < 0 && ahead.length() < wanted + delimiter.length()) {
            throw new IOException("The form has no end");
        }
        return form.readNBytes(into, offset, end < 0 ? wanted : Math.min(end, wanted));
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    /** One character for each byte. */
    private String peek(int bytes) throws IOException {
        form.mark(bytes);
        String ahead = new String(form.readNBytes(bytes), StandardCharsets.ISO_8859_1);
        form.reset();
        return ahead;
    }

    private static RequestException notOneFile() {
        return RequestException.invalid(
                "A form must hold one file and nothing else, as with curl -F file=@orders.csv.");
    }
}
