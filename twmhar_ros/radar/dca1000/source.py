"""The card as a live source."""

import contextlib
import logging
import select
import socket
import time
from collections.abc import Iterator
from ipaddress import IPv4Address

from pydantic import Field

from twmhar_ros.errors import InputError
from twmhar_ros.radar.dca1000 import commands
from twmhar_ros.radar.dca1000.orders import Order
from twmhar_ros.radar.dca1000.packets import FrameAssembler
from twmhar_ros.radar.dca1000.samples import SampleLayout
from twmhar_ros.radar.frames import Frame
from twmhar_ros.radar.sources import SourceSettings
from twmhar_ros.settings import Settings

POLL_S = 0.25
REARM_AFTER_S = 2.0
RECEIVE_BUFFER_BYTES = 8 << 20


class CardOptions(Settings):
    address: IPv4Address
    order: Order
    host: IPv4Address | None = None  # default: this machine's address on the way to the card
    data_port: int = Field(4098, ge=1, le=65535)
    command_port: int = Field(4096, ge=1, le=65535)
    loops: int = Field(1, ge=1, le=4096)
    commands: bool = True  # false only listens, for a card that something else has armed


class Dca1000Source:
    simulated = False
    live = True
    background = None

    def __init__(self, settings: SourceSettings) -> None:
        if settings.radar is None:
            raise InputError("the dca1000 source needs a radar file")
        self.radar = settings.radar
        self._options = CardOptions.from_values(settings.options, "options of the dca1000 source")
        self._layout = SampleLayout(self.radar, self._options.order, self._options.loops)
        self._card = str(self._options.address), self._options.command_port
        self._assembler = FrameAssembler(self._layout.frame_bytes)
        self._out_of_step = False

    def __iter__(self) -> Iterator[Frame | None]:
        options = self._options
        with contextlib.ExitStack() as stack:
            data = stack.enter_context(self._listen(options.data_port))
            _enlarge_buffer(data, self._layout.frame_bytes)
            control = (
                stack.enter_context(self._listen(options.command_port))
                if options.commands
                else None
            )
            if control:
                stack.callback(self._send, control, commands.STOP)
            self._assembler.pause()
            yield from self._stream(data, control)

    def _stream(self, data: socket.socket, control: socket.socket | None) -> Iterator[Frame | None]:
        start = commands.start_sequence(self._layout.four_lanes) if control else []
        unanswered, armed = list(start), False
        heard_s = yielded_s = time.monotonic()
        asked_s = -POLL_S
        while True:
            now_s = time.monotonic()
            self._out_of_step &= now_s - heard_s < REARM_AFTER_S
            if now_s - heard_s > REARM_AFTER_S and not armed and not unanswered:
                # The stream has stopped, and the card may have lost power. One that is armed and
                # waiting is left alone: a radar that started mid-sequence would misalign frames.
                unanswered = list(start)
            if control and unanswered and now_s - asked_s > POLL_S:
                self._send(control, *unanswered[0])
                asked_s = now_s
            ready = select.select([data, control] if control else [data], [], [], POLL_S)[0]
            if control in ready and self._answers(control, unanswered):
                del unanswered[0]
                armed, asked_s = not unanswered, -POLL_S
            if data in ready and (packet := self._receive(data)):
                if now_s - heard_s > 2 * POLL_S + 1 / self.radar.frame_rate_hz:
                    self._assembler.pause()
                unanswered, armed, heard_s = [], False, time.monotonic()
                for sequence, payload in () if self._out_of_step else self._assembler.push(packet):
                    yielded_s = now_s
                    yield Frame(sequence, self._layout.decode(payload))
            if time.monotonic() - yielded_s > POLL_S + 1 / self.radar.frame_rate_hz:
                yielded_s = time.monotonic()
                yield None

    def _answers(self, control: socket.socket, unanswered: list[tuple[int, bytes]]) -> bool:
        reply = commands.parse_reply(self._receive(control))
        if reply and reply[0] == commands.STATUS:
            self._take_status(reply[1], is_arming=bool(unanswered))
        if not reply or not unanswered or reply[0] != unanswered[0][0]:
            return False
        code, status = reply
        if status and code != commands.READ_VERSION:
            raise InputError(f"the card refused command {code:#04x} with status {status}")
        return True

    def _take_status(self, status: int, is_arming: bool) -> None:
        """A fault stops the card, so raising it also has the card armed again."""
        if not (faults := commands.faults(status)):
            return
        if is_arming:
            # It may be left over from before, and the replies show whether arming works.
            logging.getLogger(__name__).warning(f"the card reports that {faults}")
            return
        if status & commands.OVERFLOWS:
            # The card does not count what it dropped, so no frame's start is known any more.
            self._out_of_step = True
            faults += "; samples were lost, so stop the radar for 3 s and start it again"
        raise InputError(f"the card reports that {faults}")

    def _listen(self, port: int) -> socket.socket:
        host = str(self._options.host or self._route())
        listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            listener.bind((host, port))
        except OSError as error:
            listener.close()
            raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from error
        return listener

    def _route(self) -> str:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect(self._card)
            return probe.getsockname()[0]

    def _receive(self, listener: socket.socket) -> bytes:
        packet, (sender, _) = listener.recvfrom(2048)
        return packet if sender == self._card[0] else b""

    def _send(self, control: socket.socket, code: int, payload: bytes = b"") -> None:
        # With the cable out there is no route, and the command is simply sent again later.
        with contextlib.suppress(OSError):
            control.sendto(commands.command(code, payload), self._card)


def _enlarge_buffer(listener: socket.socket, frame_bytes: int) -> None:
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)
    granted = listener.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF)
    if granted < min(RECEIVE_BUFFER_BYTES, 4 * frame_bytes):
        logging.getLogger(__name__).warning(
            f"the receive buffer is only {granted} bytes, so packets may be lost; "
            f"run sysctl -w net.core.rmem_max={RECEIVE_BUFFER_BYTES}"
        )
