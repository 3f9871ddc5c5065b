package io.smelter.source.web;

import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Format;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** A successful answer, with its body in a file. Messages name it by its number, because its URL may hold a secret. */
record FetchedPage(int number, HttpResponse<Void> answer, Path body) {
    private static final int BYTES_TO_SNIFF = 512;

    /** Gives the page's file name. The number is padded so that names sort in page order. */
    static String name(int number) {
        return String.format(Locale.ROOT, "page %05d", number);
    }

    static Failure failure(int number, CodedMessage error) {
        return new Failure(error.code(), "Page {} of the URL: {}", number, error.message());
    }

    Failure failure(CodedMessage error) {
        return failure(number, error);
    }

    boolean hasNoContent() {
        return answer.statusCode() == 204;
    }

    boolean isBlank() {
        return body.toFile().length() == 0;
    }

    Optional<Format> statedFormat() {
        return answer.headers().firstValue("Content-Type").flatMap(Format::ofMediaType);
    }

    /** Says whether the body is a web page. XML may open with a comment or any element, so there it takes an html tag. */
    boolean startsAsHtml(boolean isXml) {
        try (InputStream bytes = Files.newInputStream(body)) {
            String start = isXml ? "(!doctype\\s+)?html[\\s>]" : "(!doctype|!--|html|head|body|form|meta|script)\\W";
            return new String(bytes.readNBytes(BYTES_TO_SNIFF), StandardCharsets.UTF_8)
                    .matches("(?is)\\uFEFF?\\s*(<\\?xml[^>]*>\\s*)?<" + start + ".*");
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Says whether the body ends only by the connection closing, which cannot be told from a lost connection. */
    boolean isUnframed() {
        return answer.headers().firstValue("Content-Length").isEmpty()
                && answer.headers().firstValue("Transfer-Encoding").isEmpty();
    }

    /** Says whether the body is text that stops within a line. */
    boolean endsMidLine() {
        try (RandomAccessFile file = new RandomAccessFile(body.toFile(), "r")) {
            boolean gzipped = file.read() == 0x1f;
            file.seek(Math.max(0, file.length() - 1));
            int last = file.read();
            return !gzipped && last >= ' ';
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private Failure unreadable(IOException e) {
        return failure(ErrorCode.FILE_UNREADABLE.with("Its temporary file cannot be read: {}.", e));
    }
}
