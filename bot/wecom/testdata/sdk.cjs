// Plays a bot with Tencent's SDK against the stand-in at the given address, and prints what it sees.
const { WSClient } = require('@wecom/aibot-node-sdk');

const [wsUrl, botId, secret] = process.argv.slice(2);
if (!wsUrl.startsWith('ws://127.0.0.1:')) throw new Error('only a stand-in on loopback may be used');

const silent = () => {};
const logger = { debug: silent, info: silent, warn: silent, error: silent };
const connect = (secret) => new WSClient({ wsUrl, botId, secret, logger, heartbeatInterval: 1000, maxAuthFailureAttempts: 0 }).connect();
const card = (...button_list) => ({ card_type: 'button_interaction', task_id: 'card@1', main_title: { title: 'Request 1' }, button_list });

connect('wrong').on('error', (error) => console.log('error', error.message));

const bot = connect(secret);
bot.on('message.text', async (frame) => {
  const { chattype, chatid, from, text } = frame.body;
  console.log('text', chattype, chatid, from.userid, text.content);
  await bot.replyStream(frame, 's1', '…', false);
  await bot.replyStream(frame, 's1', 'in place', true);
  await bot.sendMessage(chatid, { msgtype: 'text', text: { content: 'x' } }).catch((answer) => console.log('refused', answer.errcode));
  await bot.sendMessage(chatid, { msgtype: 'markdown', markdown: { content: 'unprompted' } });
  await bot.sendMessage(chatid, { msgtype: 'template_card', template_card: card({ text: 'Approve', key: 'Approve 1' }) });
});
bot.on('message.file', async ({ body: { file } }) => {
  const { buffer, filename } = await bot.downloadFile(file.url, file.aeskey);
  console.log('file', filename, buffer.toString());
});
bot.on('event.template_card_event', async (frame) => {
  await bot.updateTemplateCard(frame, card({ text: 'Done', key: 'spent' }));
  console.log('click', frame.body.from.userid, frame.body.event.event_key, frame.body.event.task_id);
});
bot.on('event.disconnected_event', () => console.log('evicted'));
