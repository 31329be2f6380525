#pragma once

#include <turbojpeg.h>

#include <string>
#include <vector>

namespace bnnopt::test {

// Its quarters are 0 and 80 above, and 160 and 240 below.
inline std::string jpeg(int height, int width, char orientation = 1, TJPF format = TJPF_GRAY) {
  std::vector<unsigned char> pixels;
  for (int at = 0; at < height * width; ++at)
    pixels.insert(pixels.end(), tjPixelSize[format],
                  160 * (2 * (at / width) / height) + 80 * (2 * (at % width) / width));
  tjhandle encoder = tjInitCompress();
  unsigned char* encoded = nullptr;
  unsigned long size = 0;
  tjCompress2(encoder, pixels.data(), width, 0, height, format, &encoded, &size,
              format == TJPF_GRAY ? TJSAMP_GRAY : TJSAMP_420, 100, 0);
  std::string bytes(encoded, encoded + size);
  tjFree(encoded);
  tjDestroy(encoder);
  const std::string exif{'\xff', '\xe1', 0, 34, 'E', 'x',         'i', 'f', 0, 0,    'M', 'M',
                         0,      42,     0, 0,  0,   8,           0,   1,   1, 0x12, 0,   3,
                         0,      0,      0, 1,  0,   orientation, 0,   0,   0, 0,    0,   0};
  return bytes.insert(2, exif);
}

}  // namespace bnnopt::test
