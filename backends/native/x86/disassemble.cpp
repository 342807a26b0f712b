#include <Zydis/Zydis.h>
#include <fmt/core.h>
#include <nestsmith/backends/native/x86/encode.h>

#include <iterator>
#include <stdexcept>

namespace nestsmith::native {

std::string disassemble(std::span<const std::byte> code) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, 4);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);

  std::string text;
  ZydisDecodedInstruction inst;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
  std::array<char, 256> line{};
  for (size_t offset = 0; offset < code.size(); offset += inst.length) {
    if (ZYAN_FAILED(
            ZydisDecoderDecodeFull(&decoder, &code[offset], code.size() - offset, &inst, operands.data())) ||
        ZYAN_FAILED(ZydisFormatterFormatInstruction(&formatter, &inst, operands.data(),
                                                    inst.operand_count_visible, line.data(), line.size(),
                                                    offset, nullptr))) {
      throw std::logic_error(fmt::format("native code has no valid instruction at offset {}", offset));
    }
    fmt::format_to(std::back_inserter(text), "{:04x}  {}\n", offset, line.data());
  }
  return text;
}

}  // namespace nestsmith::native
