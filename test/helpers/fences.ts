/** What a packet tells its reviewer, without the data that it shows. */
export function outsideFences(packet: string): string {
  return packet.replace(/^(`{3,})\w*\n[\s\S]*?^\1$/gm, "");
}
