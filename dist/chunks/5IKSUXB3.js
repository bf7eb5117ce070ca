import{createRequire as __cr}from'node:module';const require=__cr(import.meta.url);
var UNPRINTABLE=/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu,MARKUP=/[\\`*[\]<>&|~$]|(?<![a-z\d])_|_(?![a-z\d])|^[#+=-]|(?<=^\d+)[.)]|:(?=\/\/)|(?<=www)\./gi,REFERENCE=/(?<![a-z\d])@(?=\w)|(?<!&)#(?=\d)|(?<=^&#35;)(?=\d)|\bGH-(?=\d)/gi,ZERO_WIDTH_SPACE="&#8203;",oneLine=value=>value.replace(/\r\n|[\t\r\n\u2028\u2029]/g," ").replace(UNPRINTABLE,""),backticksAround=(value,fewest)=>"`".repeat((value.match(/`+/g)??[]).reduce((most,run)=>Math.max(most,run.length+1),fewest));function text(value){return oneLine(value).trim().replace(MARKUP,character=>`&#${character.charCodeAt(0)};`).replace(REFERENCE,`$&${ZERO_WIDTH_SPACE}`)}function code(value){let line=oneLine(value);if(line.includes("|")||line.trim()==="")return`<code>${text(line)}</code>`;let ticks=backticksAround(line,1),padding=/^[` ]|[` ]$/.test(line)?" ":"";return ticks+padding+line+padding+ticks}function fence(value,language=""){let body=value.replace(UNPRINTABLE,""),ticks=backticksAround(body,3);return`${ticks}${language}
${body}
${ticks}`}var details=(summaryHtml,body)=>`<details><summary>${summaryHtml}</summary>

${body}

</details>`;function table(columns,rows){let row=cells=>`| ${cells.join(" | ")} |`,titles=columns.map(column=>typeof column=="string"?column:column.title),rule=columns.map(column=>typeof column=="string"?"---":"--:");return[titles,rule,...rows].map(row).join(`
`)}var plural=(count,word)=>`${count} ${word}${count===1?"":"s"}`;function fitBytes(value,maxBytes){if(Buffer.byteLength(value)<=maxBytes)return value;let room=maxBytes-Buffer.byteLength("\u2026");if(room<0)return"";let{read}=new TextEncoder().encodeInto(value,new Uint8Array(room));return`${value.slice(0,read)}\u2026`}function fullestDraft(most,maxBytes,draft){let best;for(let low=0,high=most,items=most;low<=high;items=Math.floor((low+high)/2)){let candidate=draft(items);Buffer.byteLength(candidate)>maxBytes?high=items-1:[best,low]=[candidate,items+1]}return best}var andMore=(count,word)=>count>0?`

And ${plural(count,`more ${word}`)}: see the log.`:"",some=(sections,maxBytes,word,separator=`

`)=>fullestDraft(sections.length,maxBytes,shown=>sections.slice(0,shown).join(separator)+andMore(sections.length-shown,word))??"";var LONGEST_MESSAGE=3e3,NAMES_LISTED=5,quote=value=>`\`${fitBytes(value,300).replaceAll("`","'").replace(/\s/g," ")}\``,joined=items=>new Intl.ListFormat("en-GB").format(items);function names(values){let more=values.length-NAMES_LISTED;return joined([...values.slice(0,NAMES_LISTED).map(quote),...more>0?[`${more} more`]:[]])}function commandFor(verb,stacks,options=""){let words=stacks.slice(0,NAMES_LISTED).map(name=>/[\s'"]/.test(name)?`"${name}"`:name);return quote(["planlock",verb,...words,options].join(" ").trim())}var sentence=({cause,remedy})=>remedy?`${cause}${cause.includes(`
`)?`
`:" "}${remedy}`:cause;function prose(message){let short=fitBytes(message,LONGEST_MESSAGE);if(short.includes(`
`))return`
${fence(short)}
`;let render=(part,index)=>index%2===1?part.startsWith("#")?part:code(part.slice(1,-1)):part.replace(/\S(.*\S)?/,text);return short.split(/(`[^`]+`|(?<=^| )#\d+\b)/).map(render).join("")}var problemProse=({cause,remedy})=>remedy?`${prose(cause)} ${prose(remedy)}`:prose(cause),shortCommit=commit=>commit.slice(0,7),moment=time=>`${new Date(time).toISOString().slice(0,16).replace("T"," ")} UTC`;export{text,code,fence,details,table,plural,fitBytes,fullestDraft,andMore,some,quote,joined,names,commandFor,sentence,prose,problemProse,shortCommit,moment};
