package io.alluvium.internal.load.sources;

import com.google.common.collect.AbstractIterator;
import io.alluvium.internal.load.files.BadRecordException;
import io.alluvium.internal.load.files.JsonFile;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.messages.Message;
import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The first records of each of some JSON files, each valid until the next is asked for. */
final class JsonSample extends AbstractIterator<Message> implements Closeable {
    private final Iterator<SourceFile> files;
    private final Message message = new Message();
    private final long bytesPerFile;
    private long bytesLeft;
    private @Nullable JsonFile open;
    private @Nullable SourceFile current;
    private JsonFile.@Nullable Part part;
    private int index;

    JsonSample(List<SourceFile> files, long bytesPerFile) {
        this.files = files.iterator();
        this.bytesPerFile = bytesPerFile;
    }

    @Override
    protected @Nullable Message computeNext() {
        while (part == null || index == part.size() || bytesLeft <= 0) {
            if (open == null && !files.hasNext()) {
                return endOfData();
            }
            readPart(open == null || current == null ? files.next() : current);
        }
        part.view(index++, message);
        bytesLeft -= message.value().length();
        return message;
    }

    private void readPart(SourceFile file) {
        try {
            current = file;
            if (open == null) {
                open = new JsonFile(file);
                bytesLeft = bytesPerFile;
            }
            part = bytesLeft > 0 ? open.next(Integer.MAX_VALUE) : null;
            index = 0;
            if (part == null) {
                close();
            }
        } catch (BadRecordException e) {
            // The load reports it, unless an earlier record is bad too.
            part = null;
            bytesLeft = 0;
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    @Override
    public void close() throws IOException {
        if (open != null) {
            open.close();
            open = null;
        }
    }
}
