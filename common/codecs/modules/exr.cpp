/* EXR, through OpenEXR's C++ interface: its C interfaces lack either full floats or some compressions. */
extern "C" {
#include "common/codecs/exr_source.h"
}

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStringAttribute.h>
#include <ImfVersion.h>
#include <ImfXdr.h>
#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <stdexcept>
#include <vector>

namespace
{

/* Deflate packs 1,032 bytes into one, and a pixel takes two or more. The lossy DWA keeps one value in 64. */
constexpr uint64_t PIXELS_PER_BYTE_MAX = 600, DWA_PIXELS_PER_BYTE_MAX = 64 * PIXELS_PER_BYTE_MAX;
/* The library sizes its buffers by the header: all channels of a tile, or of up to 256 rows. */
constexpr double BLOCK_VALUES_MAX = 1 << 28;

class MemoryInput : public Imf::IStream
{
  public:
    explicit MemoryInput(const rt_decoding &decoding) : IStream("image"), data(decoding.data), size(decoding.size)
    {
    }

    bool read(char *out, int count) override
    {
        if (count < 0 || position > size || uint64_t(count) > size - position) {
            has_run_out = true;
            throw Iex::InputExc(RT_IMAGE_CUT_OFF);
        }
        std::copy_n(data + position, count, out);
        position += uint64_t(count);
        return position < size;
    }

    uint64_t tellg() override
    {
        return position;
    }

    void seekg(uint64_t to) override
    {
        position = to;
    }

    bool has_run_out = false;

  private:
    const uint8_t *data;
    uint64_t size, position = 0;
};

class SinkOutput : public Imf::OStream
{
  public:
    explicit SinkOutput(rt_sink *to) : OStream("image"), sink(to), start(to->size)
    {
    }

    void write(const char *bytes, int count) override
    {
        rt_sink_write(sink, start + position, bytes, size_t(count));
        position += uint64_t(count);
    }

    uint64_t tellp() override
    {
        return position;
    }

    void seekp(uint64_t to) override
    {
        position = to;
    }

  private:
    rt_sink *sink;
    uint64_t start, position = 0;
};

uint64_t side(int first, int last)
{
    return last < first ? 0 : uint64_t(int64_t(last) - first + 1);
}

/* The first part's, without opening the file, which would allocate whatever it claims. */
Imf::Header read_header(MemoryInput &input)
{
    int magic = 0, version = 0;
    Imf::Xdr::read<Imf::StreamIO>(input, magic);
    Imf::Xdr::read<Imf::StreamIO>(input, version);
    if (magic != Imf::MAGIC) {
        throw std::runtime_error("it does not start as one");
    }
    Imf::Header header;
    header.readFrom(input, version);
    input.seekg(0);
    if (Imf::isNonImage(version)) {
        throw std::runtime_error("it holds deep pixels; save it as a flat picture");
    }
    return header;
}

bool allocate(rt_decoding *decoding, const Imf::Header &header)
{
    const Imath::Box2i &data = header.dataWindow();
    bool is_dwa = header.compression() == Imf::DWAA_COMPRESSION || header.compression() == Imf::DWAB_COMPRESSION;
    if (!decoding->allocate(decoding, side(data.min.x, data.max.x), side(data.min.y, data.max.y), RT_RGBA_FLOATS,
                            is_dwa ? DWA_PIXELS_PER_BYTE_MAX : PIXELS_PER_BYTE_MAX)) {
        return false;
    }
    double block_pixels = header.hasTileDescription()
                              ? double(header.tileDescription().xSize) * header.tileDescription().ySize
                              : double(decoding->width) * (is_dwa ? 256 : 32);
    double block_values = 0;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
        block_values += block_pixels;
    }
    return block_values <= BLOCK_VALUES_MAX ||
           rt_fail(decoding->err, RT_LIMIT, "the EXR image's rows or tiles are over the limit of %.0f values a block",
                   BLOCK_VALUES_MAX);
}

/* Those of red, green, blue and alpha. For a grey picture, green and blue are empty. */
using Names = std::array<std::string, 4>;

/* The plain channels come first, then the layer that Blender calls Combined, then the other layers. */
Names choose_channels(const Imf::ChannelList &channels)
{
    static const std::array<std::array<const char *, 4>, 4> SPELLINGS = {
        {{"R", "G", "B", "A"}, {"r", "g", "b", "a"}, {"red", "green", "blue", "alpha"}, {"X", "Y", "Z", "A"}}};
    std::set<std::string> layers;
    channels.layers(layers);
    std::vector<std::string> prefixes = {""};
    for (const std::string &layer : layers) {
        bool is_main = layer.find("Combined") != std::string::npos;
        prefixes.insert(is_main ? prefixes.begin() + 1 : prefixes.end(), layer + ".");
    }
    for (const std::string &prefix : prefixes) {
        for (const auto &letters : SPELLINGS) {
            Names names = {prefix + letters[0], prefix + letters[1], prefix + letters[2], prefix + letters[3]};
            if (channels.findChannel(names[0]) && channels.findChannel(names[1])) {
                return names;
            }
        }
        if (channels.findChannel(prefix + "Y")) {
            return {prefix + "Y", "", "", prefix + "A"};
        }
    }
    auto first = channels.begin(), second = first;
    if (first == channels.end() || ++second != channels.end()) {
        throw std::runtime_error("it has neither R, G and B nor Y among its channels");
    }
    return {first.name(), "", "", ""};
}

void read_floats(rt_decoding *decoding, MemoryInput &input)
{
    Imf::InputFile file(input, 0);
    const Imath::Box2i &window = file.header().dataWindow();
    Names names = choose_channels(file.header().channels());
    auto *values = static_cast<float *>(decoding->texels);
    Imf::FrameBuffer buffer;
    for (size_t part = 0; part < names.size(); part++) {
        if (!names[part].empty()) {
            buffer.insert(names[part], Imf::Slice::Make(Imf::FLOAT, values + part, window, 4 * sizeof(float),
                                                        4 * sizeof(float) * decoding->width, 1, 1, part == 3 ? 1 : 0));
        }
    }
    file.setFrameBuffer(buffer);
    file.readPixels(window.min.y, window.max.y);
    decoding->has_alpha = file.header().channels().findChannel(names[3]) != nullptr;
    for (size_t pixel = 0; names[1].empty() && pixel < size_t(decoding->width) * decoding->height; pixel++) {
        float *texel = values + 4 * pixel;
        texel[1] = texel[2] = texel[0];
        texel[3] = decoding->has_alpha ? texel[3] : 1;
    }
}

void read_luminance_and_chroma(rt_decoding *decoding, MemoryInput &input)
{
    Imf::RgbaInputFile file(input, 0);
    const Imath::Box2i &window = file.dataWindow();
    std::vector<Imf::Rgba> row(decoding->width);
    /* With no step between rows, each lands in the same place. */
    file.setFrameBuffer(row.data() - window.min.x, 1, 0);
    auto *out = static_cast<float *>(decoding->texels);
    for (int y = window.min.y; y <= window.max.y; y++) {
        file.readPixels(y);
        for (const Imf::Rgba &pixel : row) {
            for (float value : {pixel.r, pixel.g, pixel.b, pixel.a}) {
                *out++ = value;
            }
        }
    }
    decoding->has_alpha = (file.channels() & Imf::WRITE_A) != 0;
}

Imath::M33d xyz_from(const Imf::Chromaticities &primaries)
{
    Imath::M44f m = Imf::RGBtoXYZ(primaries, 1);
    return {m[0][0], m[0][1], m[0][2], m[1][0], m[1][1], m[1][2], m[2][0], m[2][1], m[2][2]};
}

/* The file's white becomes sRGB's, by Bradford's method. Imath's matrices multiply row vectors. */
void note_primaries(rt_decoding *decoding, const Imf::Chromaticities &stored)
{
    const Imath::M33d cones(0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296);
    Imath::M33d from = xyz_from(stored) * cones, to = xyz_from(Imf::Chromaticities()) * cones;
    Imath::V3d gain = (Imath::V3d(1) * to) / (Imath::V3d(1) * from);
    /* These primaries say that the channels are CIE XYZ, which has no white of its own. */
    if (stored.red == Imath::V2f(1, 0) && stored.green == Imath::V2f(0, 1)) {
        gain = Imath::V3d(1);
    }
    Imath::M33d whole = from * Imath::M33d(gain.x, 0, 0, 0, gain.y, 0, 0, 0, gain.z) * to.inverse();
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            decoding->srgb_from_stored[row][column] = whole[column][row];
        }
    }
    /* Programs round sRGB's own numbers in several ways. */
    decoding->has_primaries = !whole.equalWithAbsError(Imath::M33d(), 2e-3);
}

bool read_image(rt_decoding *decoding, MemoryInput &input)
{
    Imf::Header header = read_header(input);
    if (!allocate(decoding, header)) {
        return false;
    }
    if (header.channels().findChannel("RY") && !header.channels().findChannel("R")) {
        read_luminance_and_chroma(decoding, input);
    } else {
        read_floats(decoding, input);
    }
    const Imath::Box2i &data = header.dataWindow(), &display = header.displayWindow();
    if (display != data) {
        decoding->canvas_width = side(display.min.x, display.max.x);
        decoding->canvas_height = side(display.min.y, display.max.y);
        decoding->left = int64_t(data.min.x) - display.min.x;
        decoding->top = int64_t(data.min.y) - display.min.y;
    }
    if (Imf::hasChromaticities(header)) {
        note_primaries(decoding, Imf::chromaticities(header));
    }
    decoding->is_premultiplied = true;
    return true;
}

bool decode(rt_decoding *decoding)
{
    MemoryInput input(*decoding);
    try {
        return read_image(decoding, input);
    } catch (const std::bad_alloc &) {
        return rt_fail(decoding->err, RT_NO_MEMORY, "there is not enough memory for the EXR image");
    } catch (const std::exception &failure) {
        if (input.has_run_out) {
            return rt_fail(decoding->err, RT_INVALID, RT_IMAGE_CUT_OFF);
        }
        return rt_fail(decoding->err, RT_INVALID, "the EXR image is damaged or of an unusual kind: %.*s",
                       int(strcspn(failure.what(), "\n")), failure.what());
    }
}

Imf::Header header_of(const rt_exr_source &source)
{
    Imath::V2i corner(int(source.left), int(source.top));
    Imath::Box2i data(corner, corner + Imath::V2i(int(source.width) - 1, int(source.height) - 1));
    Imath::Box2i display({0, 0}, {int(source.full_width) - 1, int(source.full_height) - 1});
    Imf::Header header(source.full_width ? display : data, data);
    header.compression() = Imf::ZIP_COMPRESSION;
    for (uint32_t index = 0; index < source.channel_count; index++) {
        const rt_exr_channel &channel = source.channels[index];
        header.channels().insert(channel.name, Imf::Channel(channel.is_half ? Imf::HALF : Imf::FLOAT));
    }
    for (uint32_t index = 0; index < source.attribute_count; index++) {
        header.insert(source.attributes[index].name, Imf::StringAttribute(source.attributes[index].text));
    }
    return header;
}

/* In place: the halves fill the first half of the row. */
void narrow_row(float *row, size_t width)
{
    for (size_t x = 0; x < width; x++) {
        uint16_t bits = Imath::half(std::clamp(row[x], -float(HALF_MAX), float(HALF_MAX))).bits();
        memcpy(reinterpret_cast<char *>(row) + x * sizeof bits, &bits, sizeof bits);
    }
}

void write_rows(const rt_exr_source &source, Imf::OutputFile &file)
{
    size_t width = source.width;
    std::vector<float> values(width * source.channel_count);
    Imf::FrameBuffer buffer;
    for (uint32_t index = 0; index < source.channel_count; index++) {
        bool is_half = source.channels[index].is_half;
        size_t value_bytes = is_half ? sizeof(uint16_t) : sizeof(float);
        /* With no step between rows, each is taken from the same place. */
        char *base = reinterpret_cast<char *>(&values[index * width]) - source.left * value_bytes;
        buffer.insert(source.channels[index].name, Imf::Slice(is_half ? Imf::HALF : Imf::FLOAT, base, value_bytes, 0));
    }
    file.setFrameBuffer(buffer);
    for (uint32_t y = 0; y < source.height; y++) {
        for (uint32_t index = 0; index < source.channel_count; index++) {
            source.fill_row(source.context, index, y, &values[index * width]);
            narrow_row(&values[index * width], source.channels[index].is_half ? width : 0);
        }
        file.writePixels(1);
    }
}

bool write_file(const rt_exr_source *source, rt_sink *sink, rt_error *err)
{
    try {
        SinkOutput output(sink);
        Imf::OutputFile file(output, header_of(*source), 0);
        write_rows(*source, file);
        return true;
    } catch (const std::bad_alloc &) {
        return rt_fail(err, RT_NO_MEMORY, "there is not enough memory to write the EXR file");
    } catch (const std::exception &failure) {
        return rt_fail(err, RT_IO, "cannot write the EXR file: %s", failure.what());
    }
}

} // namespace

extern "C" const rt_exr_module rt_module = {{decode}, write_file};
